//! Shapes: what a call does, less its arguments. A consequential shape that a role has never run here asks.

mod cues;
mod phrase;
mod reading;
pub mod recorded;
mod sieve;
mod spelling;
mod vocabulary;

use crate::analysis::View;
use crate::analysis::call::Request;
use crate::model::effects::{Effects, Send, Transfer};
use crate::model::files::{Disk, Facts, Kind as FileKind, Place, Site};
use crate::model::fingerprint::{Key, NoKey, fingerprint};
use crate::model::operation::Operation;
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
pub fn of_call(request: &Request, effects: &Effects, is_judged: IsJudged) -> Vec<Shape> {
    let followed = of(effects, is_judged);
    if effects.scripts.is_empty() {
        return followed;
    }
    let site = blind_site(&effects.site.root, &effects.site.home);
    let mut own = of(&request.effects(&site, false, View::default()), is_judged);
    let is_own = |shape: &Shape| own.binary_search_by(|it| it.text.cmp(&shape.text)).is_ok();
    if followed.iter().any(|shape| shape.kind == Kind::Consequential && !is_own(shape)) {
        own.iter_mut().filter(|shape| shape.kind == Kind::Script).for_each(|shape| shape.kind = Kind::Consequential);
    }
    own
}

/// Each once, in the order of their texts. A host is still in clear, so none may be stored before [`redacted`].
pub fn of(effects: &Effects, is_judged: IsJudged) -> Vec<Shape> {
    let mut found = Vec::new();
    let mut starts = effects.starts.all.iter().peekable();
    while let Some(start) = starts.next() {
        let task = starts.peek().and_then(|outer| reading::as_task(start, outer));
        reading::shapes(task.as_ref().unwrap_or(start), is_judged, &mut found);
    }
    found.extend(effects.sends.iter().filter(|send| send.has_known_end()).filter_map(of_send));
    found.sort_by(|a, b| a.text.cmp(&b.text).then(b.kind.cmp(&a.kind)));
    found.dedup_by(|later, earlier| later.text == earlier.text);
    found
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
