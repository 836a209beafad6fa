use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use indicatif::HumanBytes;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::{UserError, describe};
use crate::cli::Context;
use crate::cli::ui::output;
use crate::state::Repository;
use crate::state::copies::{self, Content, Effect, Entry, Origin, Restoration, Unfinished};

const DEFAULT_COPIES: usize = 20;
const NAMES_PER_COPY: usize = 3;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("copy").conflicts_with_all(["all", "all_repos"])))]
pub struct Args {
    /// The copy to put back, by its id here and in the log, or the start of that [default: list them]
    #[arg(group = "copy")]
    action_id: Option<String>,

    /// Put back what the newest call in this repository would have lost
    #[arg(long, group = "copy")]
    last: bool,

    /// Write the files below this folder instead
    #[arg(long, value_name = "DIR", requires = "copy")]
    to: Option<PathBuf>,

    /// Show what would be put back, and write nothing
    #[arg(long, requires = "copy")]
    dry_run: bool,

    /// List every copy, and not only the newest 20
    #[arg(long)]
    all: bool,

    /// List the copies of every repository
    #[arg(long)]
    all_repos: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The output of `doberman restore --json`.
#[derive(Serialize, JsonSchema)]
pub struct Listing {
    /// Newest first.
    copies: Vec<Listed>,
    /// How many more `--all` would list.
    older: usize,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    action_id: String,
    expires_at: String,
    files: Vec<File>,
    kept_at: String,
    /// If it holds what a restore replaced: the id of the copy that was restored.
    replaced_by: Option<String>,
    worktree: String,
}

/// The output of `doberman restore ACTION_ID --json`.
#[derive(Serialize, JsonSchema)]
pub struct Restored {
    action_id: String,
    dry_run: bool,
    files: Vec<RestoredFile>,
    /// The id of the copy of what was replaced.
    newer_kept_as: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct RestoredFile {
    effect: Effect,
    #[serde(flatten)]
    file: File,
}

#[derive(Serialize, JsonSchema)]
struct File {
    kind: Kind,
    /// Absolute. Bytes that are not UTF-8 show as U+FFFD, and are restored as they were.
    path: String,
    /// In bytes; 0 for a folder or a symlink.
    size: u64,
}

#[derive(PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    File,
    Folder,
    Symlink,
}

pub fn run(args: &Args, context: &mut Context) -> Result<()> {
    let outcome = list_or_restore(args, context);
    for Unfinished { action_id, to } in copies::unfinished().unwrap_or_default() {
        let to = to.map(|to| format!(" --to '{}'", to.display())).unwrap_or_default();
        let advice = format!("`doberman restore {action_id}{to}` finishes it");
        output::tell("warning", &format!("a restore was cut short, and may be half done; {advice}"));
    }
    outcome
}

fn list_or_restore(args: &Args, context: &mut Context) -> Result<()> {
    let (repository, all) = (context.repository()?, copies::list()?);
    let is_last = |(_, origin): &&(String, Origin)| origin.is_in(&repository) && origin.replaced_by.is_none();
    let action_id = match (&args.action_id, all.iter().find(is_last)) {
        (Some(start), _) => only_match(start, &all)?,
        (None, _) if !args.last => return list(args, &repository, all, &mut context.out),
        (None, Some((action_id, _))) => action_id,
        (None, None) => bail!(
            UserError::new("no copy is kept for this repository")
                .hint("`doberman restore --all-repos` lists those of the others")
        ),
    };
    let mut restoration = Restoration::plan(action_id, args.to.as_deref())?;
    let newer_kept_as = if args.dry_run { None } else { restoration.run()? };
    let files =
        restoration.effects().filter_map(|(entry, effect)| Some(RestoredFile { effect, file: File::of(entry)? }));
    let restored =
        Restored { action_id: action_id.clone(), dry_run: args.dry_run, files: files.collect(), newer_kept_as };
    // Hooks wait for its lock, and the output may wait for a pager.
    drop(restoration);
    if args.json { write_json(&mut context.out, &restored) } else { report(&restored, &repository, &mut context.out) }
}

fn only_match<'a>(start: &str, all: &'a [(String, Origin)]) -> Result<&'a String, UserError> {
    let start = start.trim().to_lowercase();
    let ids = all.iter().map(|(action_id, _)| action_id);
    match ids.filter(|id| !start.is_empty() && id.starts_with(&start)).collect::<Vec<_>>().as_slice() {
        [only] => Ok(only),
        [] => Err(UserError::new("no copy has that id: the call had nothing to lose, or its copy has expired")
            .hint("`doberman restore` lists the copies")),
        many => Err(UserError::new(format!("that prefix fits {} copies", many.len())).hint("give more of the id")),
    }
}

fn report(restored: &Restored, repository: &Repository, out: &mut impl Write) -> Result<()> {
    let changed: Vec<_> = restored.files.iter().filter(|it| it.effect != Effect::Unchanged).collect();
    for RestoredFile { effect, file } in &changed {
        let verb = match (effect, restored.dry_run) {
            (Effect::Replaced, false) => "replaced",
            (Effect::Replaced, true) => "[dry-run] would replace",
            (_, false) => "restored",
            (_, true) => "[dry-run] would restore",
        };
        writeln!(out, "{verb} {}", file.name_from(repository.worktree()))?;
    }
    if changed.is_empty() {
        writeln!(out, "Nothing to restore: all is as it was kept.")?;
    }
    if let Some(newer) = &restored.newer_kept_as {
        writeln!(out, "What was there is kept: `doberman restore {newer}` brings it back.")?;
    }
    Ok(())
}

fn list(args: &Args, repository: &Repository, mut found: Vec<(String, Origin)>, out: &mut impl Write) -> Result<()> {
    let in_all = found.len();
    found.retain(|(_, origin)| args.all_repos || origin.is_in(repository));
    let older = if args.all { 0 } else { found.len().saturating_sub(DEFAULT_COPIES) };
    found.truncate(found.len() - older);
    let mut listing = Listing { copies: Vec::new(), older };
    for (action_id, _) in &found {
        match copies::read(action_id) {
            Err(error) => output::tell("warning", &describe(&error)),
            Ok(copy) if args.json => listing.copies.push(Listed::of(action_id, &copy)),
            Ok(copy) => write_line(action_id, &copy, repository, out)?,
        }
    }
    match (args.json, found.is_empty(), in_all) {
        (true, ..) => write_json(out, &listing)?,
        (_, true, 0) => writeln!(out, "(no copies are kept)")?,
        (_, true, _) => writeln!(out, "(no copies are kept for this repository; --all-repos lists the others)")?,
        _ if older > 0 => writeln!(out, "({older} older; --all lists them)")?,
        _ => {}
    }
    Ok(())
}

fn write_line(action_id: &str, copy: &copies::Copy, repository: &Repository, out: &mut impl Write) -> Result<()> {
    let mut files: Vec<File> = copy.entries.iter().filter_map(File::of).collect();
    let count = files.iter().filter(|file| file.kind != Kind::Folder).count();
    let size = HumanBytes(files.iter().map(|file| file.size).sum());
    files.dedup_by(|inner, outer| Path::new(&inner.path).starts_with(&outer.path));
    let mut names: Vec<_> = files.iter().take(NAMES_PER_COPY).map(|it| it.name_from(repository.worktree())).collect();
    names.extend((files.len() > NAMES_PER_COPY).then(|| format!("and {} more", files.len() - NAMES_PER_COPY)));
    let (time, names) = (copy.origin.kept_at.timestamp().strftime("%F %T UTC"), names.join(", "));
    let plural = if count == 1 { "" } else { "s" };
    let note = if copy.origin.replaced_by.is_some() { "  (replaced by a restore)" } else { "" };
    Ok(writeln!(out, "{time}  {action_id}  {count} file{plural}, {size}  {names}{note}")?)
}

fn write_json(out: &mut impl Write, value: &impl Serialize) -> Result<()> {
    output::json(out, value)?;
    Ok(writeln!(out)?)
}

impl Listed {
    fn of(action_id: &str, copies::Copy { origin, entries }: &copies::Copy) -> Self {
        Self {
            action_id: action_id.to_owned(),
            expires_at: origin.expires_at().to_string(),
            files: entries.iter().filter_map(File::of).collect(),
            kept_at: origin.kept_at.to_string(),
            replaced_by: origin.replaced_by.clone(),
            worktree: origin.worktree().to_string_lossy().into_owned(),
        }
    }
}

impl File {
    fn of(entry: &Entry) -> Option<Self> {
        let (kind, size) = match entry.content {
            Content::File { bytes, .. } => (Kind::File, bytes),
            Content::Symlink(_) => (Kind::Symlink, 0),
            Content::Folder { .. } => (Kind::Folder, 0),
            Content::Parent { .. } => return None,
        };
        Some(Self { kind, path: entry.path.to_string_lossy().into_owned(), size })
    }

    fn name_from(&self, worktree: &Path) -> String {
        let path = Path::new(&self.path);
        let inner = path.strip_prefix(worktree).ok().filter(|inner| !inner.as_os_str().is_empty());
        format!("{}{}", inner.unwrap_or(path).display(), if self.kind == Kind::Folder { "/" } else { "" })
    }
}
