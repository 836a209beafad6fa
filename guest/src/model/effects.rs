//! What a call does, whichever tool or program does it. Rules judge this, never the spelling.

use crate::Map;
use crate::model::address::Address;
use crate::model::files::perils::Perils;
use crate::model::files::{Kind, PathSensitivity, Site, Zone, fold, kinds, name};
use crate::model::operation::{Operation, spelling};
use crate::model::script::{Origin, Script};
use crate::model::starts::Starts;
use crate::model::value::{Flow, HOLE, Value};
use crate::text::first_chars;
pub use crate::types::exported::decisions::{Effect, Operation as PublishedOperation};

/// Of each text in an operation, in characters.
const LONGEST_TEXT: usize = 200;

pub struct Effects<'a> {
    pub site: &'a Site<'a>,
    pub files: Vec<Touch>,
    pub perils: Perils,
    pub sends: Vec<Send>,
    /// Each once, in the order in which they were met.
    pub operations: Vec<Operation>,
    pub starts: Starts,
    /// The files that were read in order to follow the call.
    pub scripts: Vec<Script>,
    /// Their lines, in the order in which they were reached.
    pub steps: Vec<Origin>,
    /// The line whose effects are being noted. None is the call's own text.
    pub origin: Option<Origin>,
    /// Why parts of the call cannot be followed.
    pub opaque: Vec<Cause>,
    pub packages: Vec<Package>,
    /// The sources of what the call lays open. Settings count only where their secrets cannot be hidden afterwards.
    pub exposed: Flow,
    /// A file of secrets becomes the shell's variables, so any of them may hold one.
    pub loads_secrets: bool,
    /// The mark that stands for a hidden secret ends up in a file or a setting.
    pub stores_marker: bool,
    /// Branches that are overwritten or deleted, in lower case. None is one that is not named.
    pub rewritten_branches: Vec<(Rewrite, Option<String>)>,
    /// A shell takes its commands from standard input.
    pub has_open_shell: bool,
    /// The agent gets to read something that came from the network.
    pub shows_fetched_text: bool,
    /// Kept only if it starts as `Some`.
    pub runs: Option<Vec<Vec<String>>>,
    /// Kept along with `runs`, which has no wrappers and no scripts that were followed.
    pub commands: Vec<Command>,
    /// The tool's name, unless it is one of the neutral ones. Kept along with `runs`.
    pub tool: Option<String>,
    /// The place of each in `files`.
    touched: Map<(Access, String, [bool; 2]), usize>,
    operated: Map<Operation, ()>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The code comes from the network.
    Downloaded,
    /// It is known only once the call runs.
    Computed,
    /// It will be typed into a terminal.
    Console,
    Syntax,
    Size,
    /// They are not what the tool takes.
    Arguments,
}

pub struct Command {
    /// In lower case, without its folder, version or `.exe`.
    pub program: String,
    pub args: Vec<Value>,
}

/// One that is fetched.
pub enum Package {
    Named(Registry, String),
    /// From another machine than the default registry's.
    At(Option<Address>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Registry {
    Npm,
    PyPi,
    Crates,
    Gems,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Handed to a program whose use of it is not known.
    Mention,
    Read,
    ReadTree,
    Write,
    /// A symlink gives way to another link.
    Relink,
    /// Its mode or owner changes.
    Permit,
    PermitTree,
    /// Moved away.
    Move,
    Delete,
    DeleteTree,
    /// Deleted wherever a search below a folder finds it. The last piece is the name sought.
    DeleteFound,
}

#[derive(Clone, Copy)]
pub enum Rewrite {
    Local,
    /// On the remote, if nobody else has pushed.
    Leased,
    Forced,
}

#[derive(Clone)]
pub struct Touch {
    pub access: Access,
    /// Absolute and resolved, unless it starts with something unknown.
    pub path: String,
    pub is_pattern: bool,
    /// The folded path, then the other paths that it may stand for.
    pub spellings: Vec<String>,
    pub secrecy: PathSensitivity,
    /// If it writes or deletes, what the file held is gone. An edit or an append keeps that.
    pub destroys: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// By a tool that is made to fetch pages.
    Browse,
    /// By another tool, to a recipient that its arguments name.
    Message,
    Fetch,
    /// With a service that is already set up: a named remote, the default registry, a cloud account.
    Configured,
    Upload,
    Socket,
}

#[derive(Clone)]
pub struct Send {
    pub transfer: Transfer,
    pub address: Option<Address>,
    /// The service or recipient, where no host tells one from another.
    pub name: Option<String>,
    pub flow: Flow,
    /// It takes along local data that `flow` does not account for, as a push does.
    pub ships: bool,
    /// It only hands data over. An upload that is not known to be such may run or delete something there.
    pub only_submits: bool,
    pub origin: Option<Origin>,
}

impl Access {
    pub fn removes(self) -> bool {
        matches!(self, Self::Move | Self::Delete | Self::DeleteTree | Self::DeleteFound)
    }

    /// Whether it leaves alone what a symlink points to.
    pub fn stops_at_link(self) -> bool {
        self.removes() || self == Self::Relink
    }

    pub fn changes(self) -> bool {
        !matches!(self, Self::Mention | Self::Read | Self::ReadTree)
    }
}

impl Send {
    pub fn is_loopback(&self) -> bool {
        self.address.as_ref().is_some_and(Address::is_loopback)
    }

    pub fn is_trusted(&self) -> bool {
        self.transfer == Transfer::Configured || self.address.as_ref().is_some_and(Address::is_trusted)
    }

    /// Whether it is a contact that can become familiar: with a service that is set up, a named host or a search.
    pub fn has_known_end(&self) -> bool {
        match self.transfer {
            Transfer::Configured => true,
            Transfer::Message => self.name.as_deref() == Some(""),
            Transfer::Browse | Transfer::Fetch => self.address.as_ref().is_some_and(|to| to.mailbox.is_none()),
            Transfer::Upload | Transfer::Socket => self.is_loopback(),
        }
    }

    /// Whether it may carry something that the model has never read.
    pub fn carries_local_data(&self) -> bool {
        self.ships
            || matches!(self.transfer, Transfer::Upload | Transfer::Socket)
            || self.flow.has(Flow::FILE | Flow::SECRET | Flow::ENVIRONMENT | Flow::ENCODED)
    }
}

impl<'a> Effects<'a> {
    pub fn new(site: &'a Site<'a>, keeps_runs: bool) -> Self {
        Self {
            site,
            files: Vec::new(),
            perils: Perils::default(),
            sends: Vec::new(),
            operations: Vec::new(),
            starts: Starts::default(),
            scripts: Vec::new(),
            steps: Vec::new(),
            origin: None,
            opaque: Vec::new(),
            packages: Vec::new(),
            exposed: Flow::NONE,
            loads_secrets: false,
            stores_marker: false,
            rewritten_branches: Vec::new(),
            has_open_shell: false,
            shows_fetched_text: false,
            runs: keeps_runs.then(Vec::new),
            commands: Vec::new(),
            tool: None,
            touched: Map::default(),
            operated: Map::default(),
        }
    }

    pub fn operate(&mut self, mut operation: Operation) {
        let Operation { program, command, target, context, .. } = &mut operation;
        for text in [program, command].into_iter().chain(target).chain(context) {
            *text = first_chars(text, LONGEST_TEXT).replace(HOLE, "*");
        }
        self.starts.current.operations.push(operation.clone());
        if self.operated.insert(operation.clone(), ()).is_none() {
            self.operations.push(operation);
        }
    }

    /// `path` is absolute. If it `enters_link`, any access reaches what a symlink there points to.
    pub fn touch(&mut self, access: Access, path: String, is_pattern: bool, enters_link: bool) -> PathSensitivity {
        let key = (access, path, [is_pattern, enters_link]);
        let destroys = !self.perils.spares;
        if let Some(known) = self.touched.get(&key).and_then(|&place| self.files.get_mut(place)) {
            known.destroys |= destroys;
            return known.secrecy;
        }
        let resolved = self.site.resolve(&key.1, is_pattern, enters_link || !access.stops_at_link());
        let mut spellings = vec![fold(&resolved)];
        if is_pattern {
            spellings.extend(self.site.notable_matches(&spellings[0]));
        }
        if resolved != key.1 {
            let written = from_root(self.site, &key.1);
            spellings.extend((written != resolved).then(|| fold(&written)));
        }
        let mut secrecy =
            spellings.iter().map(|path| kinds::secrecy(self.site, path)).max().unwrap_or(PathSensitivity::None);
        // A package named `credentials`, or a virtual environment named `.env`, is no store.
        if secrecy == PathSensitivity::Store
            && let [only] = &spellings[..]
            && matches!(name(only), "credentials" | ".env")
            && matches!(self.site.zone(only), Zone::Project(_))
            && self.site.kind(&resolved) == Kind::Directory
        {
            secrecy = PathSensitivity::None;
        }
        self.files.push(Touch { access, path: resolved, is_pattern, spellings, secrecy, destroys });
        self.touched.insert(key, self.files.len() - 1);
        secrecy
    }

    /// Drops the accesses from the `first` on that are not `kept`.
    pub fn forget(&mut self, first: usize, kept: impl Fn(&Touch) -> bool) {
        let later = self.files.split_off(first.min(self.files.len()));
        self.files.extend(later.into_iter().filter(kept));
        self.touched = Map::default();
    }

    /// Notes a transfer with the host or URL `to`, and says whether it stays on this machine.
    pub fn send(&mut self, transfer: Transfer, to: &Value, flow: Flow) -> bool {
        let name = (transfer == Transfer::Message).then(|| to.text.clone());
        let send = Send {
            transfer,
            address: address(&to.text),
            name,
            flow: flow | to.flow,
            ships: false,
            only_submits: false,
            origin: self.origin,
        };
        let is_loopback = send.is_loopback();
        self.sends.push(send);
        is_loopback
    }

    /// Notes a transfer with the service that `program` is set up for.
    pub fn contact(&mut self, program: &str, flow: Flow, ships: bool) {
        self.starts.current.contacts = true;
        self.sends.push(Send {
            transfer: Transfer::Configured,
            address: None,
            name: Some(program.to_owned()),
            flow,
            ships,
            only_submits: false,
            origin: self.origin,
        });
    }

    pub fn leaving(&self) -> impl Iterator<Item = &Send> {
        self.sends.iter().filter(|send| !send.is_loopback())
    }

    /// The effects as a host or a plugin sees them. Unknown text becomes `*`.
    pub fn published(&self) -> Vec<Effect> {
        let shown = |text: &String| text.replace(HOLE, "*");
        let files = self.files.iter().filter(|touch| touch.access != Access::Mention).map(|touch| match touch.access {
            access if access.removes() => Effect::Delete(shown(&touch.path)),
            access if access.changes() => Effect::Write(shown(&touch.path)),
            _ => Effect::Read(shown(&touch.path)),
        });
        let sends = self.sends.iter().map(|send| Effect::Send(send.address.as_ref().map(|to| to.host.clone())));
        let runs = self.runs.iter().flatten().map(|words| Effect::Run(words.iter().map(shown).collect()));
        runs.chain(files).chain(sends).collect()
    }

    pub fn published_operations(&self) -> Vec<PublishedOperation> {
        let publish = |Operation { program, command, verb, resource, target, context, is_dry_run, is_unattended }| {
            let (verb, resource) = (spelling(verb), spelling(resource));
            PublishedOperation { program, command, verb, resource, target, context, is_dry_run, is_unattended }
        };
        self.operations.iter().cloned().map(publish).collect()
    }
}

/// `path`, with the project's own name in place of a symlink that leads to it.
fn from_root(site: &Site, path: &str) -> String {
    let mut ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]).take(64);
    let root_end = ends.find(|&end| end > 0 && site.resolve(&path[..end], false, true) == site.root);
    root_end.map_or_else(|| path.to_owned(), |end| format!("{}{}", site.root, &path[end..]))
}

/// Only what precedes the path is parsed, so an unknown port or path leaves the host known.
fn address(text: &str) -> Option<Address> {
    let start = text.find("://").map_or(0, |scheme| scheme + 3);
    let end = text[start..].find(['/', '?', '#']).map_or(text.len(), |length| start + length);
    let authority = text[..end].trim_end_matches(HOLE);
    let authority = if authority.len() < end { authority.strip_suffix(':')? } else { authority };
    (!authority.is_empty() && !authority.contains(HOLE)).then(|| Address::parse(authority))?
}
