//! Verification as a stream of lines. It keeps versions and open questions, but no rows.

use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::chain::{Follower, SealKind};
use super::checkpoint::Checkpoint;
use super::findings::Notes;
use super::history::History;
use super::line::Line;
use super::{Chain, Expectations, Report, Tally};
use crate::syntax::json_lines::Damage;
use crate::types::names::Named;

const FORMAT: u32 = 1;
const LONGEST_LINE: usize = 64 << 20;

pub struct Verifier {
    is_signed: bool,
    signer: Option<String>,
    /// The start of a line that the last chunk cut.
    partial: Vec<u8>,
    lines: u64,
    /// Set by a header.
    digest: Option<Sha256>,
    followers: [Follower; 3],
    history: History,
    checkpoint: Option<Checkpoint>,
    has_last_line: bool,
    /// The input is no export that can be read on.
    has_given_up: bool,
    notes: Notes,
}

impl Verifier {
    pub fn new(Expectations { signed, signer, heads }: Expectations) -> Self {
        let follower = |index: usize| {
            let expected = heads.as_ref().and_then(|(witness, heads)| Some((*witness, heads.get(index)?.clone())));
            Follower::new(Chain::ALL[index], expected)
        };
        Self {
            is_signed: signed,
            signer,
            partial: Vec::new(),
            lines: 0,
            digest: None,
            followers: std::array::from_fn(follower),
            history: History::default(),
            checkpoint: None,
            has_last_line: false,
            has_given_up: false,
            notes: Notes::default(),
        }
    }

    pub fn feed(&mut self, mut chunk: &[u8]) {
        while let Some(end) = memchr::memchr(b'\n', chunk).filter(|_| !self.has_given_up) {
            if self.partial.is_empty() {
                self.line(&chunk[..end]);
            } else {
                let line = [&std::mem::take(&mut self.partial), &chunk[..end]].concat();
                self.line(&line);
            }
            chunk = &chunk[end + 1..];
        }
        if !self.has_given_up && self.partial.len() + chunk.len() > LONGEST_LINE {
            self.give_up(&format!("line {} is too long", self.lines + 1));
        }
        if !self.has_given_up {
            self.partial.extend_from_slice(chunk);
        }
    }

    fn give_up(&mut self, why: &str) {
        self.notes.problems.add(format!("export: {why}"));
        self.has_given_up = true;
    }

    fn line(&mut self, bytes: &[u8]) {
        self.lines += 1;
        // Mail and git change line ends, and editors add a byte order mark. Neither changes what a line says.
        let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).filter(|_| self.lines == 1).unwrap_or(bytes);
        if self.has_last_line && bytes.trim_ascii().is_empty() {
            return;
        }
        let line = simdutf8::basic::from_utf8(bytes).ok().and_then(|text| serde_json::from_str::<Line>(text).ok());
        match &line {
            Some(Line::Export(header)) if self.lines == 1 && header.format == FORMAT => {
                self.digest = Some(Sha256::new())
            }
            Some(Line::Export(_)) if self.lines == 1 => return self.give_up("its format is newer than this release"),
            _ if self.lines == 1 && self.is_signed => {
                let cause = damage(bytes).map(|cause| format!(": {cause}")).unwrap_or_default();
                return self.give_up(&format!("line 1 is not the header of an export{cause}"));
            }
            _ => {}
        }
        let is_covered = !self.has_last_line && !matches!(line, Some(Line::Checkpoint(_)));
        if let Some(digest) = self.digest.as_mut().filter(|_| is_covered) {
            digest.update(bytes);
            digest.update(b"\n");
        }
        if line.filter(|_| !self.has_last_line).and_then(|line| self.take(line)).is_none() {
            // A store has no line numbers, so only its start tells which row a line is.
            let lead =
                || (!self.is_signed).then(|| String::from_utf8_lossy(&bytes[..bytes.len().min(48)]).into_owned());
            let detail = lead().or_else(|| damage(bytes)).map(|detail| format!(": {detail}")).unwrap_or_default();
            self.notes.problems.add(format!("line {} is malformed or out of place{detail}", self.lines));
        }
    }

    /// Nothing if the line cannot stand here.
    fn take(&mut self, line: Line) -> Option<()> {
        let notes = &mut self.notes;
        let open = |name| Chain::parse(name).filter(|&chain| !self.followers[chain as usize].has_ended);
        match line {
            Line::Export(_) => (self.lines == 1).then_some(())?,
            Line::Version(version) => self.history.version(version),
            Line::Link(link) => {
                let chain = open(link.chain)?;
                let kind_of_seal = self.followers[chain as usize].link(&link, notes);
                if let Some((kind_of_seal, id)) = kind_of_seal.zip(link.row_id) {
                    self.history.row(chain, id, link.row.map(RawValue::get), kind_of_seal, notes);
                }
            }
            Line::Unsealed(row) => {
                let chain = open(row.chain)?;
                self.followers[chain as usize].unsealed(row.row_id, notes);
                self.history.row(chain, row.row_id, Some(row.row.get()), SealKind::Foreign, notes);
            }
            Line::End(end) => {
                let chain = open(end.chain)?;
                self.followers[chain as usize].has_ended = true;
                self.history.end(chain, end.sequence, notes);
            }
            Line::Checkpoint(signed) => {
                self.has_last_line = true;
                self.checkpoint = Checkpoint::open(&signed);
            }
        }
        Some(())
    }

    pub fn finish(&mut self) -> Report {
        if !self.partial.is_empty() || (self.lines == 0 && self.is_signed) {
            self.feed(b"\n");
        }
        let mut quiet = Notes::default();
        let notes = if self.has_given_up { &mut quiet } else { &mut self.notes };
        let tallies: Vec<Tally> = self.followers.iter_mut().map(|follower| follower.finish(notes)).collect();
        self.history.finish(notes);
        let digest = self.digest.take().map(|digest| hex::encode(digest.finalize())).unwrap_or_default();
        if self.is_signed && !self.has_given_up {
            self.check_signature(&digest, &tallies);
        }
        Report {
            versions: self.history.count(),
            mismatched: std::mem::take(&mut self.history.mismatched),
            problems: self.notes.problems.take(),
            warnings: self.notes.warnings.take(),
            gaps: self.notes.gaps.take(),
            unchecked: self.notes.unchecked.take(),
            tallies,
            recorded: self.history.recorded(),
            recorded_engine: self.history.recorded_engine(),
            digest,
            signer: self.checkpoint.take().map(|checkpoint| checkpoint.signer),
        }
    }

    fn check_signature(&mut self, digest: &str, tallies: &[Tally]) {
        let notes = &mut self.notes;
        let Some(checkpoint) = &self.checkpoint else {
            let cause =
                if self.has_last_line { "its signature does not hold" } else { "it ends before its checkpoint" };
            return notes.problems.add(format!("export: {cause}"));
        };
        checkpoint.check(digest, tallies, notes);
        match &self.signer {
            Some(key) if key.eq_ignore_ascii_case(&checkpoint.signer) => {}
            Some(key) => notes.problems.add(format!("export: it was signed by {}, not by {key}", checkpoint.signer)),
            None => notes.unchecked.add("the signer: compare the key with one that you have reason to trust"),
        }
    }
}

/// What an editor or a transfer seems to have done to a line.
fn damage(line: &[u8]) -> Option<String> {
    match Damage::of(line) {
        Damage::NotJson | Damage::NotAnObject => None,
        // Converting back would not restore the bytes that were signed.
        Damage::Array | Damage::OpenArray | Damage::PrettyPrinted => {
            Some("the JSON was reformatted; verify the file as it was exported".to_owned())
        }
        damage => Some(damage.hint()),
    }
}
