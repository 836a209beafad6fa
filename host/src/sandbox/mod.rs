//! The WebAssembly sandbox that all of Doberman's logic runs in.

mod baselines;
mod code;
mod config;
mod decisions;
mod facts;
mod memory;
mod policies;
mod seals;
mod stops;
mod tools;
mod watched;

use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
pub use baselines::Memory;
pub use code::COMPONENT;
pub(crate) use config::{Bounds, engine_config};
pub use facts::Session;
pub use seals::{Feed, Piece};
use wasmtime::Store;
use wasmtime::component::{HasSelf, Linker};
pub use watched::Watched;

use crate::base::bulk::Map;
use crate::base::key::Key;
use crate::base::wit;
use crate::base::wit::bindings;

/// Names the rules in force: the release, and a digest of the guest's source.
pub const ENGINE: &str = env!("DOBERMAN_ENGINE");

static LINKED: LazyLock<Result<bindings::EnginePre<Capabilities>>> = LazyLock::new(|| {
    let component = code::load()?;
    let mut linker = Linker::new(component.engine());
    bindings::Engine::add_to_linker::<_, HasSelf<_>>(&mut linker, |capabilities| capabilities)?;
    Ok(bindings::EnginePre::new(linker.instantiate_pre(&component)?)?)
});

/// One instance of the guest. After a trap it answers no more calls.
pub struct Sandbox {
    store: Store<Capabilities>,
    guest: bindings::Engine,
}

/// All that the guest can reach.
struct Capabilities {
    key: Option<Key>,
    /// In a bulk job: the paths that were looked up.
    known_paths: Option<Map<String, wit::paths::Facts>>,
    known_links: Map<Vec<String>, Vec<String>>,
    /// The one whose calls are judged.
    session: Option<Session>,
    surveys: facts::Surveys,
}

impl Sandbox {
    /// Without a key, whatever needs a fingerprint fails.
    pub fn new(key: Option<&Key>) -> Result<Self> {
        let linked = LINKED.as_ref().map_err(|error| anyhow!("could not load the sandbox: {error:#}"))?;
        let mut store = Store::new(
            linked.engine(),
            Capabilities {
                key: key.cloned(),
                known_paths: None,
                known_links: Map::default(),
                session: None,
                surveys: facts::Surveys::new(),
            },
        );
        let guest =
            linked.instantiate(&mut store).map_err(anyhow::Error::from).context("could not start the sandbox")?;
        Ok(Self { store, guest })
    }

    pub fn key(&self) -> Option<&Key> {
        self.store.data().key.as_ref()
    }

    /// Looks each path up only once. For judging the past, on which today's changes have no bearing.
    pub fn remember_paths(&mut self) {
        self.store.data_mut().known_paths = Some(Map::default());
    }

    pub fn session(&self) -> Option<&Session> {
        self.store.data().session.as_ref()
    }

    /// With none, every file is older than the session.
    pub fn set_session(&mut self, session: Option<Session>) {
        self.store.data_mut().session = session;
    }

    pub fn has_trapped(&mut self) -> bool {
        self.pack(&[]).is_err()
    }

    pub fn read_traces(&mut self, lines: &[u8]) -> Result<wit::traces::Chunk> {
        keyed(self.guest.doberman_engine_traces().call_read(&mut self.store, lines)?)
    }
}

fn keyed<T>(result: Result<T, wit::fingerprints::Failure>) -> Result<T> {
    result.map_err(|wit::fingerprints::Failure::KeyUnavailable| anyhow!("the fingerprint key is unavailable"))
}

impl wit::fingerprints::Host for Capabilities {
    fn fingerprint(&mut self, value: String) -> Result<String, wit::fingerprints::Failure> {
        let key = self.key.as_ref().ok_or(wit::fingerprints::Failure::KeyUnavailable)?;
        Ok(key.fingerprint(value.as_bytes()).into())
    }
}

impl wit::actions::Host for Capabilities {}
impl wit::settings::Host for Capabilities {}
impl wit::verdicts::Host for Capabilities {}
