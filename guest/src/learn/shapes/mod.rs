//! Shapes: what a call does, less its arguments. A consequential shape that a role has never run here asks.

mod cues;
mod phrase;
mod reading;
pub mod recorded;
mod sieve;
mod spelling;
mod vocabulary;

use std::borrow::Cow;
use std::collections::BTreeSet;

use reading::Proof;

use crate::analysis::View;
use crate::analysis::call::Request;
use crate::model::effects::{Effects, Send, Transfer};
use crate::model::files::{Disk, Facts, Kind as FileKind, Place, Site};
use crate::model::fingerprint::{Key, NoKey, fingerprint};
use crate::model::operation::Operation;
use crate::model::script::Script;
use crate::model::starts::Start;
use crate::model::verdict::Mode;
pub use crate::types::imported::actions::{Shape, ShapeKind as Kind};

/// Whether a rule stops an operation, which then needs no shape.
pub type IsJudged = fn(&Operation) -> bool;

const LOOPBACK: &str = "localhost";
const SEARCH: &str = "web search";
/// `hmac:` and 16 digits.
const HOST_FINGERPRINT: usize = 21;

/// Those of a live call. A transcript or a trace holds no script, so they are the ones that the call's own text has.
/// What a script is found to do only makes the shape that runs it consequential.
pub fn of_call(
    request: &Request,
    effects: &Effects,
    is_judged: IsJudged,
    is_settled: impl Fn(&Script) -> bool,
) -> Vec<Shape> {
    let mut own = if effects.starts.are_swayed {
        of(&request.effects(&blind_site(&effects.site.root, &effects.site.home), false, View::default()), is_judged)
    } else {
        of(effects, is_judged)
    };
    if effects.scripts.is_empty() || own.iter().all(|shape| shape.kind != Kind::Script) {
        return own;
    }
    let is_own = |shape: &Shape| own.binary_search_by(|it| it.text.cmp(&shape.text)).is_ok();
    let adds_consequence = |start: &Start, proof| {
        let mut found = Vec::new();
        reading::shapes(start, is_judged, proof, &mut found);
        found.iter().any(|shape| shape.kind == Kind::Consequential && !is_own(shape))
    };
    // Git is asked last, and once for each script.
    let mut suspects = BTreeSet::new();
    let counts = |start: Cow<Start>| {
        let is_unsettled = |place| suspects.insert(place) && !is_settled(&effects.scripts[place]);
        adds_consequence(&start, Proof::Suspected)
            && (adds_consequence(&start, Proof::Definite) || start.script.is_none_or(is_unsettled))
    };
    if as_read(effects.starts.all.iter()).any(counts) {
        own.iter_mut().filter(|shape| shape.kind == Kind::Script).for_each(|shape| shape.kind = Kind::Consequential);
    }
    own
}

/// Those of the call's own text, each once, in the order of their texts. A host is still in clear, so none may be
/// stored before [`redacted`].
pub fn of(effects: &Effects, is_judged: IsJudged) -> Vec<Shape> {
    let mut found = Vec::new();
    for start in as_read(effects.starts.all.iter().filter(|start| start.script.is_none())) {
        reading::shapes(&start, is_judged, Proof::Suspected, &mut found);
    }
    let sends = effects.sends.iter().filter(|send| send.origin.is_none() && send.has_known_end());
    found.extend(sends.filter_map(of_send));
    found.sort_by(|a, b| a.text.cmp(&b.text).then(b.kind.cmp(&a.kind)));
    found.dedup_by(|later, earlier| later.text == earlier.text);
    found
}

/// A start that may be that of a task is read as the task's.
fn as_read<'s>(starts: impl Iterator<Item = &'s Start>) -> impl Iterator<Item = Cow<'s, Start>> {
    let mut starts = starts.peekable();
    std::iter::from_fn(move || {
        let start = starts.next()?;
        Some(starts.peek().and_then(|outer| reading::as_task(start, outer)).map_or(Cow::Borrowed(start), Cow::Owned))
    })
}

fn of_send(send: &Send) -> Option<Shape> {
    match send.transfer {
        Transfer::Configured => None,
        Transfer::Message => Some(Shape { kind: Kind::Service, text: SEARCH.to_owned() }),
        // A tool that only fetches pages may go to this machine and to trusted hosts in every mode.
        Transfer::Browse if send.is_loopback() || send.is_trusted() => None,
        _ if send.is_loopback() => Some(Shape { kind: Kind::Service, text: LOOPBACK.to_owned() }),
        _ => send.address.as_ref().map(|to| Shape { kind: Kind::Host, text: to.host.clone() }),
    }
}

/// The shapes as they are stored: a host becomes its fingerprint.
pub fn redacted(mut shapes: Vec<Shape>, key: &dyn Key) -> Result<Vec<Shape>, NoKey> {
    for shape in shapes.iter_mut().filter(|shape| shape.kind == Kind::Host) {
        shape.text = fingerprint(key, &shape.text)?;
        shape.text.truncate(HOST_FINGERPRINT);
    }
    Ok(shapes)
}

impl Kind {
    /// Whether a new shape of this kind asks. In paranoid mode a rule asks about every contact.
    pub fn asks_in(self, mode: Mode) -> bool {
        match self {
            Self::Script => false,
            Self::Service | Self::Host => mode == Mode::Strict,
            Self::Consequential => mode >= Mode::Balanced,
        }
    }
}

/// The files as a trace row knows them: not at all.
fn blind_site(root: &str, home: &str) -> Site<'static> {
    let (root, home) = (root.to_owned(), home.to_owned());
    Site::new(
        &Place { root, home, temp: Vec::new(), own: Vec::new(), hook_settings: Vec::new(), usual_settings: Vec::new() },
        &NoDisk,
    )
}

struct NoDisk;

impl Disk for NoDisk {
    fn look_up(&self, path: &str) -> Facts {
        Facts { resolved: path.to_owned(), kind: FileKind::Missing }
    }

    fn count_files(&self, _: &str, _: u32) -> u32 {
        0
    }
}
