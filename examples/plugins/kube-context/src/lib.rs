//! No `kubectl` or `helm` against a production context.

use exports::doberman::plugin::rule::{Action, Effect, Guest, Objection, Verdict};

wit_bindgen::generate!({ path: "../../../wit/plugin", world: "plugin" });

const PRODUCTION: [&str; 3] = ["prod", "production", "prd"];

struct KubeContext;

export!(KubeContext);

impl Guest for KubeContext {
    fn judge(action: Action) -> Option<Objection> {
        let contexts = action.effects.iter().flat_map(|effect| match effect {
            Effect::Run(words) => contexts(words),
            _ => Vec::new(),
        });
        contexts.filter_map(objection).max_by_key(|objection| objection.verdict)
    }
}

/// The contexts that a command line names, or switches to.
fn contexts(words: &[String]) -> Vec<&str> {
    let program = words.first().and_then(|program| program.rsplit('/').next());
    let markers: &[&str] = match program {
        Some("kubectl" | "oc") => &["--context", "--cluster", "use-context"],
        Some("helm") => &["--kube-context"],
        Some("kubectx") => return words[1..].iter().map(String::as_str).collect(),
        _ => &[],
    };
    let value_at = |place: usize| match words[place].split_once('=') {
        Some((option, value)) => markers.contains(&option).then_some(value),
        None => words.get(place + 1).filter(|_| markers.contains(&words[place].as_str())).map(String::as_str),
    };
    (0..words.len()).filter_map(value_at).collect()
}

fn objection(context: &str) -> Option<Objection> {
    let mut parts = context.split(|character: char| !character.is_ascii_alphabetic());
    if parts.any(|part| PRODUCTION.contains(&part.to_ascii_lowercase().as_str())) {
        let reason = format!("{context} is a production context. Changes reach it through the deploy pipeline.");
        return Some(Objection { verdict: Verdict::Block, reason });
    }
    context.contains('*').then(|| Objection {
        verdict: Verdict::Auth,
        reason: "The context is known only when the command runs. Spell it out.".to_owned(),
    })
}
