use bumpalo::Bump;
use doberman_guest::detect::storable::entity_id;
use doberman_guest::learn::baseline::drift::Detector;
use doberman_guest::learn::baseline::{Baseline, Component, Stored};
use doberman_guest::learn::classify::{Classifier, bucket};
use doberman_guest::learn::step_up::Stakes;
use doberman_guest::learn::trace;
use doberman_guest::model::action::{Action, Algebra, Origin, Source};
use doberman_guest::model::fingerprint::fingerprint;
use doberman_guest::model::verdict::{Mode, Weights};
use doberman_guest::types::names::Named;
use serde_json::{Value, json};

use crate::fold::Tables;
use crate::support::{TestKey, vector_file, vectors};

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn named<T: Named>(value: &Value) -> T {
    T::parse(text(value)).unwrap()
}

fn algebra(value: &Value) -> Algebra {
    Algebra {
        capability: named(&value["capability"]),
        target_class: named(&value["target_class"]),
        destination_class: named(&value["destination_class"]),
        blast_radius: named(&value["blast_radius"]),
        provenance: named(&value["provenance"]),
        confidence: value["classification_confidence"].as_f64().unwrap(),
    }
}

#[track_caller]
fn assert_close(found: Option<f64>, expected: &Value, tolerance: f64, record: &Value) {
    match (found, expected.as_f64()) {
        (Some(found), Some(expected)) => {
            assert!((found - expected).abs() <= tolerance, "{found} for {expected} in {record}")
        }
        (found, expected) => assert_eq!(found, expected, "{record}"),
    }
}

/// The `key_file` records and the resolving of paths are the host's, and are tested there.
#[test]
fn fingerprints() {
    let key = TestKey::default();
    for record in vectors("baseline/fingerprint.jsonl", 36) {
        let found = match text(&record["kind"]) {
            "fingerprint" => {
                fingerprint(&key, &text(&record["text"]).repeat(record["repeat"].as_u64().unwrap() as usize))
            }
            "entity" => entity_id(&key, text(&record["role"]), text(&record["root"])),
            _ => continue,
        };
        assert_eq!(found.unwrap(), record["expect"], "{record}");
    }
}

#[test]
fn classification() {
    let arena = Bump::new();
    let key = TestKey::default();
    let mut classifier = Classifier::new(&key);
    for record in vectors("baseline/classify.jsonl", 554) {
        let line = record["row"].to_string();
        let action = trace::parse(&line, &arena).unwrap().unwrap();
        let features = classifier.classify(&action).unwrap();
        assert_eq!(features.algebra, algebra(&record["algebra"]), "{record}");
        assert_eq!(json!(features.keys()), record["keys"], "{record}");
        assert_eq!(features.state(), record["state"], "{record}");
        let found = action.target.filter(|_| action.action_type.is_file()).and_then(bucket);
        assert_eq!(json!(found), record["bucket"], "{record}");
    }
}

#[test]
fn live_inference() {
    let key = TestKey::default();
    let mut classifier = Classifier::new(&key);
    for record in vectors("baseline/live.jsonl", 35) {
        let action = Action {
            role: "unknown",
            action_type: named(&record["action_type"]),
            tool_name: text(&record["tool_name"]),
            target: record["target"].as_str(),
            destination: record["external_destination"].as_str(),
            target_count: record["target_count"].as_u64(),
            origin: Origin::Live { arguments: record["arguments"].as_object().unwrap(), source: Source::Unknown },
        };
        let features = classifier.classify(&action).unwrap();
        assert_eq!(features.algebra, algebra(&record["algebra"]), "{record}");
        assert_eq!(features.reversibility, named(&record["reversibility"]), "{record}");
        assert_eq!(json!(features.keys()), record["keys"], "{record}");
    }
}

/// Every record also goes through the real binary, which decodes the file first.
#[test]
fn reasons_for_invalid_rows() {
    let arena = Bump::new();
    for record in vectors("baseline/validate.jsonl", 250) {
        let (Some(file), Some(reasons)) = (record["text"].as_str(), record.get("reasons")) else {
            continue;
        };
        let lines = trace::lines(file.strip_prefix('\u{feff}').unwrap_or(file).as_bytes());
        let found: Vec<&str> =
            lines.filter_map(|line| Some(line.and_then(|line| trace::parse(line, &arena)).err()?.reason())).collect();
        assert_eq!(json!(found), *reasons, "{record}");
    }
}

#[test]
fn surprise() {
    let arena = Bump::new();
    let key = TestKey::default();
    let mut classifier = Classifier::new(&key);
    for record in vectors("baseline/score.jsonl", 280) {
        let role = &record["probe"]["agent_role"];
        let (mut own, mut peer) = (Baseline::default(), Baseline::default());
        for step in record["baseline"].as_array().unwrap() {
            if step["op"] == "refresh" {
                own.refresh();
                continue;
            }
            let file = vector_file(&format!("baseline/scenarios/{}", text(&step["file"])));
            let baseline = if step["as"] == "self" { &mut own } else { &mut peer };
            for line in file.lines().take(step["rows"].as_u64().map_or(usize::MAX, |rows| rows as usize)) {
                let action = trace::parse(line, &arena).unwrap().unwrap();
                if action.role == role {
                    baseline.observe(&classifier.classify(&action).unwrap(), None);
                }
            }
        }
        let mut tables = Tables::default();
        tables.apply(own.take_changes());
        let mut baseline = Baseline::load(Stored { peers: peer.take_changes().counts, ..tables.stored() });

        let line = record["probe"].to_string();
        let action = trace::parse(&line, &arena).unwrap().unwrap();
        let found = baseline.surprise(&classifier.classify(&action).unwrap(), None);
        for (component, name, tolerance) in [
            (Component::Novelty, "novelty", 0.0),
            (Component::Hst, "hst", 0.0),
            (Component::Surprisal, "surprisal", 1e-12),
            (Component::VolumeZ, "volume_z", 0.0),
        ] {
            let part = found.parts.iter().find(|part| part.component == component);
            assert_close(part.map(|part| part.raw), &record["raw"][name], tolerance, &record);
            assert_close(part.map(|part| part.calibrated), &record["calibrated"][name], tolerance, &record);
        }
        assert_eq!(found.total, record["total"], "{record}");
        assert_close(Some(found.bonus), &record["bonus"], 0.0, &record);
        assert_close(found.peer_prior, &record["peer_prior"], 0.0, &record);
        assert_close(Some(found.own), &record["own"], 1e-12, &record);
        assert_close(Some(found.value), &record["surprise"], 1e-12, &record);
    }
}

#[test]
fn step_up() {
    for record in vectors("baseline/stepup.jsonl", 160) {
        let weight = |name: &str| record["preferences"][name].as_f64().unwrap();
        let stakes = Stakes {
            mode: Mode::parse(text(&record["mode"])).unwrap_or(Mode::Paranoid),
            weights: Weights {
                confidentiality: weight("confidentiality"),
                reversibility: weight("reversibility"),
                interruption_tolerance: weight("interruption_tolerance"),
                blast_radius: weight("blast_radius"),
            },
            algebra: algebra(&record["algebra"]),
            reversibility: named(&record["reversibility"]),
            quieted: record["budget_spent"] == true || record["scope_token"] == true,
        };
        let surprise = record["surprise"].as_f64().unwrap();
        assert_close(Some(stakes.sensitivity()), &record["sensitivity"], 0.0, &record);
        assert_close(Some(stakes.care()), &record["care"], 0.0, &record);
        assert_close(Some(stakes.threshold()), &record["threshold"], 0.0, &record);
        assert_close(Some(stakes.score(surprise)), &record["score"], 1e-12, &record);
        let found = stakes.step_up(surprise).map_or(json!(["PASS", "low", []]), |raised| {
            let reasons: Vec<&str> = raised.reasons.iter().map(|reason| reason.name()).collect();
            json!([raised.verdict.name(), raised.risk.name(), reasons])
        });
        assert_eq!(found, json!([record["verdict"], record["risk"], record["reasons"]]), "{record}");
    }
}

#[test]
fn drift() {
    for record in vectors("baseline/drift.jsonl", 8) {
        let segments: Vec<(Vec<f64>, usize)> = serde_json::from_value(record["segments"].clone()).unwrap();
        let stream = segments.into_iter().flat_map(|(pattern, repeats)| pattern.repeat(repeats));
        let mut detector = Detector::default();
        let found: Vec<u32> = (1..).zip(stream).filter(|&(_, value)| detector.add(value)).map(|(at, _)| at).collect();
        assert_eq!(json!(found), record["drift_at"], "{record}");
    }
}
