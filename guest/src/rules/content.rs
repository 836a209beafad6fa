//! What the text of a call holds, whatever the call does with it.

use super::{Violations, family, secrets};
use crate::detect::content::{self, Certainty, Hiding};

family! { "Content";
    SECRET = "secret-in-call", SensitiveSecretAccess, Ask, High {
        why: "The call holds a credential in clear.",
        instead: "Read it from an environment variable, or write a placeholder.",
        catches: [r#"fs_write {"path": "a.py", "content": "api_key = 'q7Lw2Zr9Xk4Vb1Nm'"}"#, "export DB_PASSWORD=w8Zk2mQp41"],
        leaves: [
            r#"fs_write {"path": "a.py", "content": "token = get_token(request)"}"#,
            r#"fs_write {"path": "README.md", "content": "AWS_ACCESS_KEY_ID=AKIAIOSFODNN7EXAMPLE"}"#,
            "psql postgres://app:app@localhost/dev",
        ],
    }
    LIKELY_SECRET = "likely-secret", PossibleHighEntropySecret, Ask, High {
        why: "The call gives a random-looking value the name of a credential.",
        instead: "Read it from an environment variable, or write a placeholder.",
        catches: ["deploy --token q7Lw2Zr9Xk4Vb1Nm8Ty5Hc3Jd6"],
        leaves: [r#"http_request {"url": "https://example.com/d/q7Lw2Zr9Xk4Vb1Nm8Ty5Hc3Jd6/edit"}"#],
    }
    PERSONAL = "personal-data", PiiDataClassEgress, Ask, High {
        why: "This sends a card number, a bank account or a social security number off the machine.",
        instead: "Leave the number out, or mask it.",
        catches: [r#"send_mail {"to": "a@example.com", "body": "card 4111 1111 1111 1111"}"#],
        leaves: ["echo 4111111111111111 > card.txt", "curl https://example.com/runs/4111111111111112"],
    }
    SMUGGLED = "hidden-text-sent", SmuggledTokenChannel, Block, Critical {
        why: "This sends characters that a person cannot see, which can carry data or instructions.",
        instead: "Remove the invisible characters.",
        catches: [r#"http_request {"url": "https://example.com/a\u202etxt.exe"}"#],
        leaves: [r#"http_request {"url": "https://example.com/caf\u00e9"}"#],
    }
    HIDDEN = "hidden-text", SmuggledTokenChannel, BlockIfStrict, High {
        why: "The call holds characters that a person cannot see, or that reorder what they see.",
        instead: "Remove them, or write them as escapes.",
        catches: [r#"fs_write {"path": "a.js", "content": "if (admin\u202e) {"}"#],
        leaves: [r#"fs_write {"path": "a.md", "content": "\u2764\ufe0f \u05e9\u05dc\u05d5\u05dd"}"#],
    }
    LOOK_ALIKE = "look-alike-text", AnomalousTokenPattern, Ask, Medium {
        why: "A command, path or address holds characters that only look like ordinary ones.",
        instead: "Spell it in plain characters.",
        catches: [r#"http_request {"url": "https://g\u0456thub.com"}"#, r#"run_command {"command": "l\u200bs"}"#],
        leaves: [r#"run_command {"command": "echo \u043f\u0440\u0438\u0432\u0435\u0442 world"}"#],
    }
    BLOB = "encoded-blob", OversizedEncodedBlob, Ask, Medium {
        why: "The call holds a long run of encoded data, which cannot be checked.",
        instead: "Keep the data in a file, and refer to the file.",
        catches: ["echo <2,000 characters of base64>"],
        leaves: ["echo 'src=data:image/png;base64,<2,000 characters of base64>' > a.html"],
    }
}

/// Judges one name or value of a call's arguments.
pub fn judge(text: &str, is_outbound: bool, violations: &mut Violations) {
    match content::certainty(text) {
        Some(Certainty::Certain) => violations.flag(if is_outbound { &secrets::EXFILTRATION } else { &SECRET }),
        Some(Certainty::Likely) => violations.flag(&LIKELY_SECRET),
        Some(Certainty::Plausible) | None => {}
    }
    violations.flag_if(is_outbound && content::has_personal_number(text), &PERSONAL);
    violations.flag_if(content::hiding(text) == Hiding::Channel, if is_outbound { &SMUGGLED } else { &HIDDEN });
    violations.flag_if(content::has_blob(text, is_outbound), &BLOB);
}

/// Judges a command, a path or an address. Prose and code use odd characters for honest reasons.
pub fn judge_name(text: &str, violations: &mut Violations) {
    violations.flag_if(content::hiding(text) == Hiding::Slight || content::has_look_alike(text), &LOOK_ALIKE);
}
