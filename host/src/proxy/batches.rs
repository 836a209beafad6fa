//! Batches, which only revision 2025-03-26 has. Their members are handled one by one, and answered together.

use serde_json::Value;

use super::message::Sketch;

pub const REVISION: &str = "2025-03-26";

/// Those of the client that still lack an answer.
#[derive(Default)]
pub struct Batches(Vec<Batch>);

#[derive(Default)]
pub struct Batch {
    pub awaited: Vec<Value>,
    /// Each with its line's end.
    answers: Vec<Vec<u8>>,
}

impl Batch {
    /// Takes from `lines` the answers that a member has had at once, which may have no id.
    pub fn take_answers(&mut self, lines: &[u8], rest: &mut Vec<u8>) {
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            if Sketch::of(line).is_response { self.answers.push(line.to_vec()) } else { rest.extend(line) }
        }
    }
}

impl Batches {
    pub fn add(&mut self, batch: Batch) {
        self.0.push(batch);
    }

    /// A request that was cancelled gets no answer.
    pub fn forget(&mut self, id: &Value) {
        self.0.iter_mut().for_each(|batch| batch.awaited.retain(|awaited| awaited != id));
    }

    /// Holds back the answers in `lines` that belong to a batch, and adds each batch that is complete.
    pub fn gather(&mut self, lines: &mut Vec<u8>) {
        if self.0.is_empty() {
            return;
        }
        for line in std::mem::take(lines).split_inclusive(|&byte| byte == b'\n') {
            let Sketch { id, is_response } = Sketch::of(line);
            match self.0.iter_mut().find(|batch| is_response && batch.awaited.contains(&id)) {
                Some(batch) => {
                    batch.awaited.retain(|awaited| *awaited != id);
                    batch.answers.push(line.to_vec());
                }
                None => lines.extend(line),
            }
        }
        let complete = self.0.extract_if(.., |batch| batch.awaited.is_empty());
        for batch in complete.filter(|batch| !batch.answers.is_empty()) {
            let answers: Vec<&[u8]> = batch.answers.iter().map(|answer| answer.trim_ascii_end()).collect();
            lines.extend([b"[", &answers.join(&b',')[..], b"]\n"].concat());
        }
    }
}
