//! Verification as a stream of lines. It keeps versions and open questions, but no rows.

use sha2::{Digest, Sha256};

use super::chain::{Follower, SealKind, Witness};
use super::checkpoint::Checkpoint;
use super::findings::Notes;
use super::history::{self, History};
use super::line::{BYTE_ORDER_MARK, Header, Line};
use super::link::Link;
use super::row::{Decided, DecisionReader, Row};
use super::versions::{Recomputed, Versions};
use super::{Chain, Engine, Expectations, Labels, Report, Tally};
use crate::syntax::json_lines::Damage;
use crate::types::names::Named;

const FORMAT: u32 = 1;
const LONGEST_LINE: usize = 64 << 20;
const SIGNER_UNCHECKED: &str = "the signer: compare the key with one that you have reason to trust";

/// Is shown what the verifier reads. None of it is to be believed before the report is in.
pub trait Onlooker {
    /// Comes after the link's row.
    fn link(&mut self, _: &Link) {}

    /// An observation or a row of the ledger.
    fn row(&mut self, _: Chain, _: &Row, _: SealKind) {}

    fn decision(&mut self, _: &Decided, _: SealKind, _: Recomputed, _: &Versions) {}
}

impl Onlooker for () {}

/// What a verifier has read, beside its report.
pub struct Read {
    pub header: Header,
    pub versions: Versions,
    /// The gaps that only the exporting machine could know of.
    pub local_gaps: Vec<String>,
}

pub struct Verifier {
    is_signed: bool,
    signers: Vec<String>,
    earlier: Option<Report>,
    /// The start of a line that the last chunk cut.
    partial: Vec<u8>,
    lines: u64,
    header: Header,
    /// Set by a header.
    digest: Option<Sha256>,
    outline: Option<Sha256>,
    followers: [Follower; 3],
    decisions: DecisionReader,
    history: History,
    checkpoint: Option<Checkpoint>,
    has_last_line: bool,
    /// The input is no export that can be read on.
    has_given_up: bool,
    notes: Notes,
}

impl Verifier {
    pub fn new(engine: Engine, Expectations { signed, signers, anchored, earlier }: Expectations) -> Self {
        let follower = |index: usize| {
            let exported = earlier.as_ref().and_then(|earlier| earlier.tallies.get(index));
            let exported = exported.map(|tally| (Witness::EarlierExport, tally.head.clone()));
            Follower::new(Chain::ALL[index], exported.or_else(|| Some((Witness::Anchor, anchored.get(index)?.clone()))))
        };
        Self {
            followers: std::array::from_fn(follower),
            is_signed: signed,
            signers,
            earlier,
            partial: Vec::new(),
            lines: 0,
            header: Header::default(),
            digest: None,
            outline: None,
            decisions: DecisionReader::new(),
            history: History::new(engine),
            checkpoint: None,
            has_last_line: false,
            has_given_up: false,
            notes: Notes::default(),
        }
    }

    /// For an export that one of `signers`, or anyone, has signed.
    pub fn of_export(engine: &Engine, signers: &[String], earlier: Option<Report>) -> Self {
        Self::new(
            engine.clone(),
            Expectations { signed: true, signers: signers.to_vec(), anchored: Vec::new(), earlier },
        )
    }

    /// `checked` is what [`super::check_links`] says of this chunk, or empty.
    pub fn feed(&mut self, mut chunk: &[u8], checked: &[bool], onlooker: &mut dyn Onlooker) {
        // The rest of a line could have been taken for a link.
        let mut checked = if self.partial.is_empty() { checked } else { &[] }.iter();
        while let Some(end) = memchr::memchr(b'\n', chunk).filter(|_| !self.has_given_up) {
            if self.partial.is_empty() {
                self.line(&chunk[..end], checked.next() == Some(&true), onlooker);
            } else {
                let line = [&std::mem::take(&mut self.partial), &chunk[..end]].concat();
                self.line(&line, false, onlooker);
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

    fn line(&mut self, bytes: &[u8], is_checked: bool, onlooker: &mut dyn Onlooker) {
        self.lines += 1;
        // Mail and git change line ends, and editors add a byte order mark. Neither changes what a line says.
        let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).filter(|_| self.lines == 1).unwrap_or(bytes);
        if self.has_last_line && bytes.trim_ascii().is_empty() {
            return;
        }
        let line = Line::parse(bytes);
        match &line {
            Some(Line::Export(header)) if self.lines == 1 && header.format == FORMAT => {
                // What is about to be signed needs both.
                self.digest = (!header.outline || !self.is_signed).then(Sha256::new);
                self.outline = header.outline.then(Sha256::new);
                self.history.is_exported = true;
            }
            Some(Line::Export(_)) if self.lines == 1 => return self.give_up("its format is newer than this release"),
            _ if self.lines == 1 && self.is_signed => {
                let cause = damage(bytes).map(|cause| format!(": {cause}")).unwrap_or_default();
                return self.give_up(&format!("line 1 is not the header of an export{cause}"));
            }
            _ => {}
        }
        if !self.has_last_line {
            self.add_to_digests(bytes, line.as_ref());
        }
        if line.filter(|_| !self.has_last_line).and_then(|line| self.take(line, is_checked, onlooker)).is_none() {
            // A store has no line numbers, so only its start tells which row a line is.
            let lead =
                || (!self.is_signed).then(|| String::from_utf8_lossy(&bytes[..bytes.len().min(48)]).into_owned());
            let detail = lead().or_else(|| damage(bytes)).map(|detail| format!(": {detail}")).unwrap_or_default();
            self.notes.problems.add(format!("line {} is malformed or out of place{detail}", self.lines));
        }
    }

    fn add_to_digests(&mut self, bytes: &[u8], line: Option<&Line>) {
        let whole = [bytes, b"\n", b""];
        let outlined = match line {
            Some(Line::Checkpoint(_)) => return,
            Some(Line::Link(link)) => link.outline().map(str::as_bytes),
            _ => whole,
        };
        for (digest, parts) in [(&mut self.digest, whole), (&mut self.outline, outlined)] {
            digest.iter_mut().for_each(|digest| parts.iter().for_each(|part| digest.update(part)));
        }
    }

    /// Nothing if the line cannot stand here.
    fn take(&mut self, line: Line, is_checked: bool, onlooker: &mut dyn Onlooker) -> Option<()> {
        let notes = &mut self.notes;
        let is_open = |chain: &Chain| !self.followers[*chain as usize].has_ended;
        let open = |name| Chain::parse(name).filter(is_open);
        match line {
            Line::Export(header) => self.header = (self.lines == 1).then_some(header)?,
            Line::Version(version) => self.history.versions.add(version),
            Line::Link(link) => {
                let chain = Some(link.chain).filter(is_open)?;
                let kind_of_seal = self.followers[chain as usize].link(&link, is_checked, notes);
                if let Some((kind_of_seal, id)) = kind_of_seal.zip(link.row_id) {
                    self.row(chain, id, link.row, kind_of_seal, onlooker);
                }
                onlooker.link(&link);
            }
            Line::Unsealed(row) => {
                let chain = open(row.chain)?;
                self.followers[chain as usize].unsealed(row.row_id, notes);
                self.row(chain, row.row_id, Some(row.row.get()), SealKind::Foreign, onlooker);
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

    /// `json` is nothing for a row that is gone, whose link stands in for it.
    fn row(&mut self, chain: Chain, id: i64, json: Option<&str>, kind_of_seal: SealKind, onlooker: &mut dyn Onlooker) {
        let Self { history, notes, .. } = self;
        history.id(chain, id, kind_of_seal, notes);
        let Some(json) = json else { return };
        if chain == Chain::Decisions {
            let row = self.decisions.read(json);
            let recomputed = history.decision(id, &row, kind_of_seal, notes);
            onlooker.decision(&row, kind_of_seal, recomputed, &history.versions);
        } else if let Ok(row) = serde_json::from_str(json) {
            history.row(chain, id, &row, kind_of_seal, notes);
            onlooker.row(chain, &row, kind_of_seal);
        } else {
            history::problem(chain, id, kind_of_seal, "has a value of the wrong type", notes);
        }
    }

    pub fn finish(mut self) -> (Report, Read) {
        // Only a checkpoint can end an export that verifies, and no onlooker is shown that.
        if !self.partial.is_empty() || (self.lines == 0 && self.is_signed) {
            self.feed(b"\n", &[], &mut ());
        }
        let mut quiet = Notes::default();
        let notes = if self.has_given_up { &mut quiet } else { &mut self.notes };
        let tallies: Vec<Tally> = self.followers.iter_mut().map(|follower| follower.finish(notes)).collect();
        self.history.finish(notes);
        let [digest, outline] = [self.digest.take(), self.outline.take()]
            .map(|digest| digest.map(|digest| hex::encode(digest.finalize())).unwrap_or_default());
        if self.is_signed && !self.has_given_up {
            self.check_signature(&digest, &outline, &tallies);
        }
        let (signer, local_gaps) =
            self.checkpoint.take().map(|checkpoint| (checkpoint.signer, checkpoint.gaps)).unzip();
        let pruned_since = self.check_earlier(signer.as_ref(), &tallies);
        let Self { header, mut history, mut notes, .. } = self;
        let labels = header.repository.clone().zip(header.machine.clone());
        let report = Report {
            versions: history.versions.by_id.len() as u64,
            mismatched: std::mem::take(&mut history.versions.mismatched),
            problems: notes.problems.take(),
            warnings: notes.warnings.take(),
            gaps: notes.gaps.take(),
            unchecked: notes.unchecked.take(),
            tallies,
            recorded: history.recorded(),
            recorded_engine: history.recorded_engine(),
            verdicts: history.verdicts,
            pruned_since,
            labels: labels.map(|(repository, machine)| Labels { repository, machine }),
            digest,
            outline,
            signer,
        };
        (report, Read { header, versions: history.versions, local_gaps: local_gaps.unwrap_or_default() })
    }

    fn check_signature(&mut self, digest: &str, outline: &str, tallies: &[Tally]) {
        let notes = &mut self.notes;
        let Some(checkpoint) = &self.checkpoint else {
            let cause =
                if self.has_last_line { "its signature does not hold" } else { "it ends before its checkpoint" };
            return notes.problems.add(format!("export: {cause}"));
        };
        checkpoint.check(digest, outline, tallies, notes);
        let signer = &checkpoint.signer;
        match self.signers.as_slice() {
            [] => notes.unchecked.add(SIGNER_UNCHECKED),
            keys if keys.iter().any(|key| key.eq_ignore_ascii_case(signer)) => {}
            [key] => notes.problems.add(format!("export: it was signed by {signer}, not by {key}")),
            _ => notes.problems.add(format!("export: it was signed by {signer}, which is none of the keys given")),
        }
    }

    /// The followers have looked for its heads. Returns how many decisions were pruned since.
    fn check_earlier(&mut self, signer: Option<&String>, tallies: &[Tally]) -> u64 {
        let Some(earlier) = &self.earlier else { return 0 };
        if !earlier.is_intact() {
            self.notes.problems.add("the earlier export does not verify by itself");
        } else if signer.is_some() && signer != earlier.signer.as_ref() {
            self.notes.problems.add("the two exports were signed by different keys");
        }
        if earlier.tallies.iter().any(|tally| tally.unsealed > 0) {
            self.notes.unchecked.add("whether the rows that were unsealed in the earlier export are still the same");
        }
        let pruned = |tallies: &[Tally]| tallies.get(Chain::Decisions as usize).map_or(0, |tally| tally.pruned);
        pruned(tallies).saturating_sub(pruned(&earlier.tallies))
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
