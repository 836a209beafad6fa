//! A policy file that is not in force: one under review, or one to try.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{InForce, default_sources, files, layers};
use crate::base::error::UserError;
use crate::base::git;
use crate::base::wit::policies::{Edit, Examination, File, LayerFile, Resolved, Sources};
use crate::base::wit::settings::Layer;
use crate::os;
use crate::sandbox::Sandbox;

pub struct Proposal {
    /// As messages give it.
    pub name: String,
    pub content: File,
}

impl Proposal {
    pub fn read(path: &Path, name: String) -> Self {
        Self { name, content: files::read(path) }
    }

    pub fn examine(&self, sandbox: &mut Sandbox, older: Option<&File>) -> Result<Examination> {
        sandbox.examine(&self.name, &self.content, older)
    }

    /// The policy of this file and nothing else. It stands as the organisation's, which waits for no gate.
    pub fn alone(&self, sandbox: &mut Sandbox) -> Result<Resolved> {
        let file = layers::file(Layer::Organisation, self.name.as_ref(), self.content.clone());
        sandbox.resolve(&Sources { layers: vec![LayerFile { is_administered: true, ..file }], ..default_sources() })
    }
}

impl InForce {
    /// What this policy would be with another file as the team's, had that been accepted.
    pub fn with_file(&self, sandbox: &mut Sandbox, path: &Path) -> Result<Resolved> {
        let proposal = Proposal::read(path, path.display().to_string());
        ensure!(proposal.content != File::Absent, UserError::usage(format!("there is no file {}", proposal.name)));
        if let Some(problem) = proposal.examine(sandbox, None)?.problems.into_iter().next() {
            return Err(UserError::new(problem)
                .hint(format!("`doberman policy test {}` lists all", proposal.name))
                .into());
        }
        let mut sources = self.sources.clone();
        sources.layers.retain(|file| file.layer != Layer::Team);
        sources.layers.push(layers::file(Layer::Team, path, proposal.content));
        self.as_if(sandbox, sources, Edit::AcceptTeamFile)
    }
}

/// The file at `path` as a revision has it. It reads no setting of the user's, and starts no program.
pub fn at_revision(path: &Path, revision: &str) -> Result<File> {
    let absolute = std::path::absolute(path)?;
    let folder = os::resolve(absolute.parent().context("the file has no folder")?)?;
    let top = git::top_around(&folder)
        .ok_or_else(|| UserError::new(format!("{} is in no git repository", path.display())))?;
    let repository = git::open(top)?;
    let unknown = |_| {
        UserError::new(format!("git has no revision {revision} here"))
            .hint("a shallow clone lacks other branches and older commits; fetch the one to compare with")
    };
    let tree = repository.rev_parse_single(revision).map_err(unknown)?.object()?.peel_to_tree()?;
    let inner = folder.strip_prefix(top)?.join(absolute.file_name().context("the file has no name")?);
    let Some(entry) = tree.lookup_entry_by_path(inner)? else {
        return Ok(File::Absent);
    };
    // What a link led to cannot be told, and taking it for an empty file would pass any loosening.
    ensure!(
        entry.mode().is_blob(),
        UserError::new(format!("{} is no plain file in {revision}", path.display()))
            .hint("test the file that it links to")
    );
    let blob = entry.object()?;
    Ok(File::Content(files::as_utf8(&blob.data)?))
}
