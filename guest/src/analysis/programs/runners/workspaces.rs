//! The packages of a repository that holds several.

use super::{ancestors, file_in, matches};
use crate::analysis::posix::{File, Interpreter};
use crate::model::files::{below, name};
use crate::syntax::package_json::Manifest;
use crate::syntax::yaml::{self, Node};
use crate::text::glob;

pub const MANIFEST: &str = "package.json";

/// The nearest package that has workspaces, and their globs.
pub fn root(shell: &mut Interpreter) -> Option<(File, Vec<String>)> {
    ancestors(shell).iter().find_map(|folder| {
        let package = file_in(shell, folder, &[MANIFEST]);
        let Some(listing) = file_in(shell, folder, &["pnpm-workspace.yaml"]) else {
            let globs = Manifest::parse(&package.as_ref()?.text.content)?.workspaces()?;
            return Some((package?, globs));
        };
        let globs = yaml::document(listing.text.content.as_bytes())
            .ok()?
            .get("packages")?
            .one_or_many()
            .iter()
            .filter_map(Node::scalar)
            .map(str::to_owned)
            .collect();
        Some((package.unwrap_or(listing), globs))
    })
}

/// Those that a name or a path among `selectors` picks, or all if none does. A `!` leaves one out.
pub fn selected(shell: &mut Interpreter, selectors: &[String]) -> Vec<File> {
    let Some((root, globs)) = root(shell) else { return Vec::new() };
    let here = shell.folder().to_owned();
    let folders = shell.isolated(|shell| {
        shell.change_folder(&root.folder().into());
        let (left_out, included): (Vec<&String>, _) = globs.iter().partition(|glob| glob.starts_with('!'));
        let deeper = included.iter().filter(|glob| glob.ends_with("**")).map(|glob| format!("{glob}/*"));
        let included: Vec<String> = included.iter().map(|&glob| glob.clone()).chain(deeper).collect();
        let mut folders: Vec<String> = included.into_iter().flat_map(|glob| matches(shell, &glob.into())).collect();
        let is_left_out = |inner: &str| left_out.iter().any(|glob| glob::matches(&glob[1..], inner));
        folders.retain(|folder| {
            shell.spend(left_out.len() * folder.len()) && !below(folder, root.folder()).is_some_and(is_left_out)
        });
        folders
    });
    let is_selected = |package: &File| {
        let own_name = Manifest::parse(&package.text.content).and_then(|manifest| manifest.name()).unwrap_or_default();
        let picks = |selector: &str| {
            // What a package depends on, and what has changed since a commit, may be any of them.
            let is_open = selector.contains(['[', '\0']) || selector.starts_with("...") || selector.ends_with("...");
            let selector = selector.trim_matches(['{', '}']);
            let path = crate::model::files::absolute(&here, selector);
            is_open
                || [&*own_name, name(&own_name)].iter().any(|name| glob::matches(selector, name))
                || below(package.folder(), &path).is_some()
                || (selector.contains('/') && glob::matches(&path, package.folder()))
        };
        let mut wanted = selectors.iter().filter(|selector| !selector.starts_with('!')).peekable();
        (wanted.peek().is_none() || wanted.any(|selector| picks(selector)))
            && !selectors
                .iter()
                .filter_map(|selector| selector.strip_prefix('!'))
                .any(|it| !it.contains(['[', '\0']) && !it.contains("...") && picks(it))
    };
    folders.iter().filter_map(|folder| file_in(shell, folder, &[MANIFEST])).filter(is_selected).collect()
}
