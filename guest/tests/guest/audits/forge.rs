//! Exports with any times and rows, as the holder of the keys could write them. It follows docs/auditing.md.

use doberman_guest::engine::basis::{Basis, Objection};
use doberman_guest::engine::decide::decide;
use doberman_guest::policy;
use doberman_guest::rules::Rule;
use doberman_guest::types::names::{CHECKPOINT_CONTEXT, Named};
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::scene::Scene;

pub const ENGINE: &str = "rs-test";
const CHAINS: [&str; 3] = ["timeline", "ledger", "decisions"];
pub const TIMELINE: usize = 0;
pub const LEDGER: usize = 1;
pub const DECISIONS: usize = 2;

pub fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// A day of March 2026.
pub fn day(number: u32) -> String {
    format!("2026-03-{number:02}T00:00:00+00:00")
}

pub fn snapshot(mode: &str, engine: &str) -> String {
    let doc = json!({ "enforcement": "enforce", "items": [], "mode": mode });
    json!({ "doc": doc, "enforcement_effective": "enforce", "engine": engine, "role": null, "schema": 1 }).to_string()
}

pub fn id(mode: &str) -> String {
    format!("pv1:{}", sha256(&snapshot(mode, ENGINE)))
}

#[derive(Clone)]
struct Link {
    kind: &'static str,
    row_id: Option<u64>,
    digest: String,
    row: Option<String>,
    note: Option<Value>,
}

#[derive(Clone)]
pub struct Forge {
    pub header: Value,
    /// Those that only the exporting machine knows of.
    pub gaps: Vec<&'static str>,
    key: u8,
    /// Each with the time at which it was first seen.
    versions: Vec<(String, String)>,
    in_force: String,
    chains: [Vec<Link>; 3],
}

impl Forge {
    pub fn new(machine: &str) -> Self {
        let header = json!({ "format": 1, "repository": "web", "machine": machine, "checkout": sha256(machine), "outline": true });
        Self {
            header,
            gaps: Vec::new(),
            key: 1,
            versions: Vec::new(),
            in_force: String::new(),
            chains: Default::default(),
        }
    }

    pub fn under_another_key(self) -> Self {
        Self { key: 2, ..self }
    }

    pub fn public_key(&self) -> String {
        hex::encode(SigningKey::from_bytes(&[self.key; 32]).verifying_key().as_bytes())
    }

    fn rows(&self, chain: usize) -> u64 {
        self.chains[chain].iter().filter_map(|link| link.row_id).max().unwrap_or(0)
    }

    pub fn row(mut self, chain: usize, row: &Value) -> Self {
        let mut row = row.clone();
        row.sort_all_objects();
        let (row, row_id) = (row.to_string(), Some(self.rows(chain) + 1));
        self.chains[chain].push(Link { kind: "sealed", row_id, digest: sha256(&row), row: Some(row), note: None });
        self
    }

    pub fn note(mut self, chain: usize, kind: &'static str, note: Value) -> Self {
        self.chains[chain].push(Link { kind, row_id: None, digest: String::new(), row: None, note: Some(note) });
        self
    }

    pub fn observe(mut self, on: u32, snapshot: String) -> Self {
        if self.versions.iter().all(|(known, _)| *known != snapshot) {
            self.versions.push((snapshot.clone(), day(on)));
        }
        let row = json!({ "ts": day(on), "origin": "observed", "version": format!("pv1:{}", sha256(&snapshot)) });
        self.in_force = snapshot;
        self.row(TIMELINE, &row)
    }

    pub fn mode(self, on: u32, mode: &str) -> Self {
        self.observe(on, snapshot(mode, ENGINE))
    }

    /// `change` is a rule, its two states and a class.
    pub fn ledger(self, on: u32, [rule, before, after, class]: [&str; 4], approved: bool) -> Self {
        let row = json!({
            "ts": day(on), "rule_id": rule, "from_state": before, "to_state": after, "classification": class,
            "approval_method": "password", "approved": u8::from(approved), "os_user": "dev", "reason": "a test",
        });
        self.row(LEDGER, &row)
    }

    /// A call that meets `rule`, truly decided under the version in force, and then with the columns of `edits`.
    pub fn decision_with(self, on: u32, rule: Option<&'static Rule>, edits: Value) -> Self {
        let scene = Scene::new("");
        let mut basis = Basis::read(&scene.basis(&scene.call("ls"))).unwrap();
        basis.objections.extend(rule.map(Objection::Rule));
        (basis.surprise, basis.quieted) = (0.0, true);
        let decision = decide(&basis, &policy::restore(&self.in_force).unwrap());
        let mut row = json!({
            "ts": day(on), "policy_version": format!("pv1:{}", sha256(&self.in_force)), "evidence": basis.stored(),
            "final_verdict": decision.verdict.name(), "risk": decision.risk.name(),
            "reason_codes_json": json!(decision.codes).to_string(),
        });
        edits.as_object().unwrap().iter().for_each(|(column, value)| row[column] = value.clone());
        self.row(DECISIONS, &row)
    }

    pub fn decision(self, on: u32) -> Self {
        self.decision_with(on, None, json!({}))
    }

    pub fn prune(mut self, on: u32, first: u64, last: u64) -> Self {
        let is_pruned = |link: &&mut Link| link.row_id.is_some_and(|id| (first..=last).contains(&id));
        self.chains[DECISIONS].iter_mut().filter(is_pruned).for_each(|link| link.row = None);
        self.note(DECISIONS, "pruned", json!({ "at": day(on), "rows": [[first, last]] }))
    }

    pub fn export(&self, on: u32) -> String {
        let mut header = self.header.clone();
        header["at"] = json!(day(on));
        let mut text = format!("{}\n", json!({ "export": header }));
        for (canonical, first_seen) in &self.versions {
            let id = format!("pv1:{}", sha256(canonical));
            text +=
                &format!("{}\n", json!({ "version": { "id": id, "first_seen": first_seen, "canonical": canonical } }));
        }
        let (mut outline, mut heads) = (text.clone(), json!({}));
        for (number, (chain, links)) in CHAINS.iter().zip(&self.chains).enumerate() {
            let mut hash = String::new();
            for (seq, Link { kind, row_id, digest, row, note }) in (1..).zip(links) {
                let [id, said] = [row_id.map(|id| id.to_string()), note.as_ref().map(Value::to_string)]
                    .map(Option::unwrap_or_default);
                hash = sha256(&format!("{hash}\n{chain}\n{seq}\n{kind}\n{id}\n{digest}\n{said}"));
                let mut link = json!({ "chain": chain, "seq": seq, "kind": kind, "row_id": row_id, "digest": digest });
                note.iter().for_each(|note| link["note"] = note.clone());
                link["hash"] = json!(hash);
                row.iter().for_each(|row| link["row"] = serde_json::from_str(row).unwrap());
                text += &format!("{}\n", json!({ "link": link }));
                outline.extend([if row.is_some() { "+" } else { "-" }, if note.is_none() { "=\n" } else { "\n" }]);
            }
            let end = format!("{}\n", json!({ "end": { "chain": chain, "sequence": self.rows(number) } }));
            (text, outline) = (text + &end, outline + &end);
            heads[chain] = json!({ "seq": links.len(), "hash": hash });
        }
        let signed = json!({ "digest": sha256(&text), "outline": sha256(&outline), "heads": heads, "problems": [], "unchecked": [], "gaps": self.gaps });
        let signature =
            SigningKey::from_bytes(&[self.key; 32]).sign(format!("{CHECKPOINT_CONTEXT}{signed}").as_bytes());
        let checkpoint =
            json!({ "signed": signed, "key": self.public_key(), "signature": hex::encode(signature.to_bytes()) });
        format!("{text}{}\n", json!({ "checkpoint": checkpoint }))
    }
}
