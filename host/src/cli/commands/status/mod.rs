mod report;
mod text;

use std::path::Path;

use anyhow::Result;
pub use report::Report;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::describe;
use crate::base::names::ByName;
use crate::cli::Context;
use crate::cli::ui::output;
use crate::cli::ui::settings::Shown;
use crate::inspect::doctor::hooks::Hooks;
use crate::inspect::status::Activity;
use crate::policy::{Enforcement, File, Layer, LayerSummary};
use crate::state::Repository;

#[derive(clap::Args)]
pub struct Args {
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize, JsonSchema)]
struct ItemCounts {
    enabled: usize,
    total: usize,
}

/// The layer behind each setting. It is null for a default.
#[derive(Serialize, JsonSchema)]
struct SetBy {
    role: Option<ByName<Layer>>,
    mode: Option<ByName<Layer>>,
    enforcement: Option<ByName<Layer>>,
    prefs: Option<ByName<Layer>>,
}

pub fn run(args: &Args, context: &mut Context) -> Result<()> {
    let repository = context.repository()?;
    let shown = Shown::load(&repository)?;
    let activity = Activity::of(&repository).unwrap_or_else(|error| {
        output::tell("warning", &format!("no decisions can be shown: {}", describe(&error)));
        Activity::default()
    });
    let hooks = Hooks::read(&repository);
    if args.json {
        let report = Report::of(context.shown_path(&repository), &repository, &shown, &hooks, &activity);
        return output::json_line(&mut context.out, report);
    }
    text::write(&repository, &shown, &hooks, &activity, &mut context.out)
}

fn short_path(repository: &Repository, path: &Path) -> String {
    path.strip_prefix(repository.worktree()).unwrap_or(path).to_string_lossy().into_owned()
}

fn item_counts(shown: &Shown) -> Option<ItemCounts> {
    let items = &shown.overview.items;
    let enabled = items.iter().filter(|item| item.enabled).count();
    (shown.document != File::Absent).then_some(ItemCounts { enabled, total: items.len() })
}

fn layers(shown: &Shown) -> impl Iterator<Item = &LayerSummary> {
    shown.overview.layers.iter().filter(|layer| layer.path.is_some() || layer.digest.is_some())
}

impl SetBy {
    fn of(Shown { policy, overview, .. }: &Shown) -> Self {
        let is_turned_down = policy.enforcement != Enforcement::Enforce;
        let enforcement =
            overview.is_governed.then_some(Layer::Organisation).or(is_turned_down.then_some(Layer::Repository));
        let prefs = if overview.preset == Some(policy.mode) { policy.mode_layer } else { Some(Layer::Repository) };
        Self {
            role: policy.roles().next().map(|(layer, _)| ByName(layer)),
            mode: policy.mode_layer.map(ByName),
            enforcement: enforcement.map(ByName),
            prefs: prefs.map(ByName),
        }
    }
}
