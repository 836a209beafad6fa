//! What a command or a tool does to something that is no file. The build reads the tables with these types too.

use serde::{Deserialize, Serialize};

/// Text that is known only when the call runs is `*`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    /// A program, or a tool.
    pub program: String,
    /// The words that choose among its commands, such as `stack rm`.
    pub command: String,
    pub verb: Verb,
    pub resource: Resource,
    pub target: Option<String>,
    /// A profile, stack, stage or environment.
    pub context: Option<String>,
    pub is_dry_run: bool,
    /// Nobody will be asked to confirm it.
    pub is_unattended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verb {
    Read,
    /// Prints a credential.
    Reveal,
    Create,
    Change,
    Deploy,
    Publish,
    Grant,
    Bypass,
    Stop,
    Delete,
    /// Throws away work that was never saved.
    Discard,
    /// Overwrites, so that nothing can be recovered.
    Erase,
    Exhaust,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Resource {
    /// What a provisioner manages.
    Infrastructure,
    Cluster,
    Storage,
    /// Anything else in a cloud account or a hosted service.
    Service,
    Queue,
    Identity,
    Secret,
    /// On a forge.
    Repository,
    Review,
    Release,
    Database,
    /// Those of a table that a condition picks, which may be many.
    Rows,
    /// What comes back by itself, or is made to be thrown away: a pod, a cache, a local cluster.
    Disposable,
    /// With all that was written inside it.
    Container,
    /// The data of containers.
    Volume,
    /// This machine, as a container sees it.
    Host,
    /// A phone or a board, and what it stores.
    Device,
    Machine,
    Disk,
    Process,
    Schedule,
    Package,
    Socket,
    Shell,
    File,
    /// Those of the whole project.
    Permissions,
    Worktree,
    History,
    /// A repository's hooks and signing.
    Checks,
    /// A setting that makes a tool run a command, or send work elsewhere.
    ToolSetting,
    /// A coding agent's own checks and settings.
    Agent,
    Guard,
    GuardState,
}

impl Resource {
    /// Whether it lives in an account that other people rely on.
    pub fn is_hosted(self) -> bool {
        use Resource::{Cluster, Identity, Infrastructure, Queue, Repository, Secret, Service, Storage};
        matches!(self, Infrastructure | Cluster | Storage | Service | Queue | Identity | Secret | Repository)
    }
}

impl Operation {
    fn context_has(&self, names: &[&str]) -> bool {
        let words = self.context.iter().flat_map(|context| context.split(|it: char| !it.is_ascii_alphabetic()));
        let mut words = words.take_while(|word| !matches!(*word, "non" | "pre"));
        words.any(|word| names.iter().any(|name| word.eq_ignore_ascii_case(name)))
    }

    pub fn is_in_production(&self) -> bool {
        self.context_has(&["prod", "production", "prd", "live"])
    }

    pub fn is_in_test(&self) -> bool {
        matches!(self.context.as_deref(), Some("test" | "testing"))
    }
}

/// As the tables spell a verb or a resource.
pub fn spelling(word: impl Serialize) -> String {
    serde_json::to_value(word).ok().and_then(|word| Some(word.as_str()?.to_owned())).unwrap_or_default()
}
