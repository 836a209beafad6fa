//! Shapes: what a call does, less its arguments. A consequential shape that a role has never run here asks.

mod cues;
mod phrase;
mod reading;
pub mod recorded;
mod sieve;
mod spelling;
mod vocabulary;

use std::borrow::Cow;
use std::collections::BTreeMap;

use reading::Proof;

use crate::analysis::View;
use crate::analysis::call::Request;
use crate::model::effects::{Effects, Send, Transfer};
use crate::model::files::{Disk, Facts, Kind as FileKind, Place, Site};
use crate::model::fingerprint::{Key, NoKey, fingerprint};
use crate::model::operation::Operation;
use crate::model::script::{Part, Script};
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
/// What a script is found to do makes the shape that runs it consequential. That shape may be familiar from a time
/// when the script said something else, so a script that is not settled adds its own consequential shapes.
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
    if effects.scripts.is_empty() || !own.iter().any(|shape| matches!(shape.kind, Kind::Script | Kind::Consequential)) {
        return own;
    }
    let added = |start: &Start, proof| {
        let mut found = Vec::new();
        reading::shapes(start, is_judged, proof, &mut found);
        found.retain(|shape| {
            shape.kind == Kind::Consequential && own.binary_search_by(|it| it.text.cmp(&shape.text)).is_err()
        });
        found
    };
    // Git is asked last, and once for each script.
    let mut answers = BTreeMap::new();
    let mut is_unsettled = |place: usize| *answers.entry(place).or_insert_with(|| !is_settled(&effects.scripts[place]));
    let (mut counts, mut inner, mut settled) = (false, Vec::new(), Vec::new());
    for start in as_read(effects.starts.all.iter()) {
        let suspected = added(&start, Proof::Suspected);
        match start.script {
            _ if suspected.is_empty() => {}
            None => counts = true,
            Some(place) if is_unsettled(place) => inner.extend(suspected),
            Some(_) => settled.extend(added(&start, Proof::Definite)),
        }
    }
    counts |= !inner.is_empty() || !settled.is_empty();
    // A changed script may have come to run a settled one.
    let mut run = effects.scripts.iter().enumerate().filter(|(_, it)| it.is_entered && it.part == Part::Run);
    if !settled.is_empty() && run.any(|(place, _)| is_unsettled(place)) {
        inner.append(&mut settled);
    }
    if counts {
        own.iter_mut().filter(|shape| shape.kind == Kind::Script).for_each(|shape| shape.kind = Kind::Consequential);
    }
    own.append(&mut inner);
    in_order(own)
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
    in_order(found)
}

fn in_order(mut found: Vec<Shape>) -> Vec<Shape> {
    found.sort_by(|a, b| a.text.cmp(&b.text).then(b.kind.cmp(&a.kind)));
    found.dedup_by(|later, earlier| later.text == earlier.text);
    found
}

/// A start that may be that of a task is read as the task's. An environment that an earlier one has selected
/// joins its surroundings.
fn as_read<'s>(starts: impl Iterator<Item = &'s Start>) -> impl Iterator<Item = Cow<'s, Start>> {
    let (mut starts, mut selected) = (starts.peekable(), None);
    std::iter::from_fn(move || {
        let start = starts.next()?;
        let task = starts.peek().and_then(|outer| reading::as_task(start, outer));
        let mut read = task.map_or(Cow::Borrowed(start), Cow::Owned);
        if let Some(environment) = selected {
            read.to_mut().surroundings.extend(["/", environment]);
        }
        selected = starts.peek().and_then(|_| cues::environment_selected(start)).or(selected);
        Some(read)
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
