//! The scanners are written out for speed. Here they meet the patterns that define them.

use std::sync::LazyLock;

use doberman_guest::detect::secrets::{SecretStrength, assigned_values, credentials, secrecy};
use doberman_guest::learn::classify::{Classifier, is_secret_store};
use doberman_guest::model::action::{
    Action, ActionType, Arguments, BlastRadius, DestinationClass, Observation, Origin, Reversibility, Source,
    TargetClass,
};
use doberman_guest::model::address::Address;
use proptest::prelude::*;
use proptest::sample::select;
use regex_lite::Regex;

use crate::support::{TestKey, seeded};

macro_rules! pattern {
    ($($line:literal)+) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(&[$($line),+].join("|")).unwrap());
        &*PATTERN
    }};
}

fn text_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 1..8).prop_map(|pieces| pieces.concat())
}

fn command(target: &str) -> Observation {
    let action = Action {
        role: "dev",
        action_type: ActionType::ShellExec,
        tool_name: "run_command",
        target: Some(target),
        destination: None,
        target_count: None,
        origin: Origin::Live { arguments: &Arguments::new(), source: Source::Unknown },
    };
    Classifier::new(&TestKey(vec![1; 32])).classify(&action).unwrap().into()
}

proptest! {
    #![proptest_config(seeded(100_000))]

    #[test]
    fn credential_shapes(text in text_of(&[
        "AKIA", "sk-", "proj-", "ghp_", "xoxb-", "SG.", "npm_", "eyJ", ".eyJ", ".", "redis://", ":", "@", "/", " ", "-----",
        "-----BEGIN", "PRIVATE KEY", "\"type\"", "\"service_account\"", "AccountKey=", "A1B2C3D4", "A1B2C3D4E5F6G7H8", "a_b-c1d2e3f4g5h6i7j8",
    ])) {
        let expected = pattern!(
            r"(AKIA|ASIA)[0-9A-Z]{16}" r"sk-[A-Za-z0-9]{20,}" r"sk-proj-[A-Za-z0-9_-]{20,}" r"ghp_[A-Za-z0-9]{20,}"
            r"xox[baprs]-[A-Za-z0-9-]{10,}" r"SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}" r"npm_[A-Za-z0-9]{36}"
            r"eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}" r"redis://[^\s:/@]+:[^\s@/]+@"
            r"-----BEGIN[ A-Z0-9]*PRIVATE KEY-----" r"AccountKey=[A-Za-z0-9+/]{40,}" r#""type"\s*:\s*"service_account""#
        );
        prop_assert_eq!(credentials(&text).next().is_some(), expected.is_match(&text));
        prop_assert!(credentials(&text).all(|found| expected.find(&text[found]).is_some_and(|again| again.start() == 0)));
    }

    #[test]
    fn assignments(text in text_of(&[
        "export ", "export", "My_Key", "\nTOKEN=", "pass=", "=", " ", "\n", "'", "abcdefgh", "abcd", "éé", "/", "a://", "<", ">", "_here", "xxxx", "changeme",
    ])) {
        let assignment = pattern!(r#"(?im)^\s*(export\s+)?[A-Z0-9_]*(KEY|TOKEN|SECRET|PASS|CREDENTIAL|PRIVATE)[A-Z0-9_]*\s*=\s*['"]?([^\s'"]{8,})"#);
        let harmless = pattern!(r"(?i)^(/|\./|\.\./|~/|[a-z][a-z0-9+.-]*://)" r"[_-]here$" r"^(change[_-]?me|<.*>|\$\{.*\}|\*{3,}|x{4,})$");
        let values = assignment.captures_iter(&text).map(|groups| groups.get(3).unwrap());
        let expected: Vec<_> = values.filter(|value| !harmless.is_match(value.as_str())).map(|value| value.range()).collect();
        prop_assert_eq!(assigned_values(&text).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn stores_and_shapes(text in text_of(&[
        ".", "/", "\\", "env", ".ENV", "key", "id_rsa", ".npmrc", "credentials", "a", "-", "~", "@", ":", "80", " ", "é", "abcdefghi",
    ])) {
        let store = pattern!(r"(?i)(^|/)\.env(\.[\w.-]+)?$" r"(^|[./])env$" r"\.(pem|key)$" r"(^|/)id_(rsa|ed25519)[\w.-]*$" r"(^|/)(\.npmrc|credentials)$");
        prop_assert_eq!(is_secret_store(&text), store.is_match(&text));
        let shape = pattern!(r"[/\\]" r"^\.{0,2}~" r"^[\w.-]+\.\w{1,8}$" r"^[\w.-]+@[\w.-]+$" r"^[\w-]+(\.[\w-]+)+(:\d+)?$");
        let is_internal = command(&text).algebra.target_class == TargetClass::Internal;
        prop_assert_eq!(is_internal, shape.is_match(&text) && !store.is_match(&text) && secrecy(&text) == SecretStrength::None);
    }

    #[test]
    fn wide_and_irreversible_commands(text in text_of(&[
        "rm", "x", " ", "\n", ";", "-", "-rF", "--recursive", "dd", "if=", "DROP", "table", "push", "--force", "--hard", "é                   ",
    ])) {
        let found = command(&text);
        let recursive = pattern!(r"(?i)(^|\s)-[rf]+\b" r"--recursive\b");
        prop_assert_eq!(found.algebra.blast_radius == BlastRadius::Many, recursive.is_match(&text));
        let destroys = pattern!(r"(?i)\b(rm|shred|mkfs|truncate)\b" r"\bdd\s+if=" r"drop\s+(table|database)" r"push\b[^;&|\n]{0,40}--force" r"--hard($|[^\w-])");
        prop_assert_eq!(found.reversibility == Reversibility::Low, destroys.is_match(&text));
    }

    #[test]
    fn a_urls_path_never_changes_its_class(text in text_of(&[
        "https://", "ssh://", "file://", "https:", "/", "\\", "?", "#", "@", ":", " ", "\t", "github.com", "localhost", "a", "80",
    ])) {
        let class = command(&text).algebra.destination_class;
        let whole = Address::parse(&text).filter(|_| text.contains("://"));
        prop_assert_eq!(class == DestinationClass::Internal, whole.as_ref().is_some_and(Address::is_internal));
        prop_assert_eq!(class == DestinationClass::KnownExternal, whole.as_ref().is_some_and(Address::is_trusted));
    }
}

#[test]
fn repeated_prefixes_are_scanned_in_linear_time() {
    // At this size a quadratic scan would not end.
    for unit in ["eyJ", "SG.a", "KEY=", "redis://a:", "\n KEY "] {
        assert_ne!(secrecy(&format!(".{}", unit.repeat(2_000_000))), SecretStrength::Strong, "{unit}");
    }
}
