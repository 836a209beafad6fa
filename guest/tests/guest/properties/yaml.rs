//! The policy, role and team files. The same text stands as each in turn.

use doberman_guest::model::verdict::Mode;
use doberman_guest::policy::{self, Concern, Edit, File, Sources, Tone};

use crate::support::vector_file;

/// No message may repeat it.
const PRIVATE: &str = "hunter2";

pub fn seeds() -> Vec<Vec<u8>> {
    let written = [
        "version: 1\nblocked: &all\n  - 'legal/**'\n  - \"a\\u00e9\"\nsensitive: *all # hunter2\n",
        "role: web\nallowed: [src/**, '*.md']\nblocked: >-\n  private/**\nprotected_branches:\n- refs/heads/main\n",
        "---\nbase: &b {enabled: no}\nitems:\n- <<: *b\n  id: step_up.bulk_operation\n  description: |\n    hunter2\n...\n",
        "mode: strict\nenforcement: off\nenforcement_expires_at: 1.9e+9\nenforcement_revert: monitor\n? hunter2\n: ~\n",
        "preferences: {confidentiality: 0.9}\negress_velocity_thresholds:\n  burst: 1_0\napproval_memory_seconds: 60\n",
        "%YAML 1.2\n%TAG !hunter2! tag:hunter2\n--- !hunter2!a\nmode: *hunter2\n",
        "mode: hunter2\nenforcement: hunter2\nmessage_tone: technical\ndefault_role_enabled: true\n",
    ];
    let stored = ["policies", "role"].map(|name| vector_file(&format!("policy/python-state/dot-doberman/{name}.yaml")));
    written.map(str::to_owned).into_iter().chain(stored).map(String::into_bytes).collect()
}

pub fn check(bytes: &[u8]) {
    let (file, none) = (|| File::Content(bytes.to_vec()), no_files);
    let as_document = Sources { document: file(), ..none() };
    let layers =
        [policy::Layer::Organisation, policy::Layer::User, policy::Layer::Team].map(|it| as_layer(it, bytes)).into();
    for sources in [&as_document, &Sources { role: file(), ..none() }, &Sources { layers, ..none() }] {
        let resolved = policy::resolve(sources);
        assert!(policy::restore(&resolved.canonical).unwrap() == resolved.policy, "the snapshot is another policy");
        assert!(resolved.warnings.iter().all(|warning| !warning.message.contains(PRIVATE)), "a warning echoes input");
    }

    let resolved = policy::resolve(&as_document);
    if resolved.warnings.iter().any(|warning| warning.concern == Concern::Damaged) {
        assert_eq!(resolved.policy.mode, Mode::Paranoid, "damage loosens the policy");
    } else if let Ok(plan) = policy::propose(&as_document, &[Edit::Tone(Tone::Technical)])
        && let Some(saved) = plan.document
    {
        let reread = policy::resolve(&Sources { document: File::Content(saved.into()), ..none() });
        assert!(reread.policy == resolved.policy, "saving changes the policy");
    }
}

pub fn as_layer(layer: policy::Layer, bytes: &[u8]) -> policy::LayerFile {
    let content = File::Content(bytes.to_vec());
    policy::LayerFile {
        layer,
        path: String::new(),
        content,
        is_administered: true,
        branch: None,
        main_lines: Vec::new(),
    }
}

pub fn no_files() -> Sources {
    Sources {
        engine: "0.19.0".to_owned(),
        now: 1_800_000_000.0,
        document: File::Absent,
        role: File::Absent,
        layers: Vec::new(),
        user_pins: String::new(),
        trusts_user_pins: false,
        pin_file: File::Absent,
        pins: String::new(),
        approvals: Vec::new(),
        ledger_fault: None,
    }
}
