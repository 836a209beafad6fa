//! What is hidden in an output, what is left, and which of it stops a call.

use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use doberman_guest::detect::redact::{REDACTED, redact};
use doberman_guest::model::verdict::Verdict;
use proptest::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::scene::Scene;
use crate::support::seeded;

/// Each format's name, and for each part of its example the characters to choose from and how many to choose.
const FORMATS: &[(&str, &[(&str, usize)])] = include!(concat!(env!("OUT_DIR"), "/credential_examples.rs"));
const FORMS: &str = include_str!("../secrets/forms.txt");
const HARMLESS: &str = include_str!("../secrets/harmless.txt");

const SIMPLE: &[&str] = &["tiger4lily", "Kq7vR2mXw9Lp", "MapleHarbor1987"];
const PASSWORDS: &[&str] = &["tiger4lily", "x7#K(p&2;Qw]e", "Winter2031!", "plum-otter-canyon-violet"];
const KEYS: &[&str] = &[
    "9c41e7b2a85f03d6c1e94b7a20f8d35e",
    "q7Lw2Zr9Xk4Vb1Nm8Ty5Hc3Jd6Fs0Ga",
    "/Rk3+9xQe7LmZ0vTb2Yw8HcJ5uNa4sDp1gFiK6oXt7E=",
    "7f3c9a1e-52b4-4d08-9c6e-1a8b3f5d7e20",
];
const KEY: &str = KEYS[1];

fn texts(file: &str) -> impl Iterator<Item = String> {
    let lines = file.lines().filter(|line| !line.starts_with("## "));
    lines.map(|line| line.replace('⏎', "\n").replace('⇥', "\t").replace('␛', "\x1b"))
}

fn redacted(mut output: Value) -> (Value, BTreeSet<String>) {
    let mut secrets = BTreeSet::new();
    redact(&mut output, &mut secrets);
    (output, secrets)
}

/// Says what is wrong, unless the secrets and nothing else are hidden and remembered.
fn fault(output: Value, secrets: &[&str]) -> Option<String> {
    let expected = secrets.iter().fold(output.to_string(), |text, secret| text.replace(secret, REDACTED));
    let (shown, remembered) = redacted(output.clone());
    let is_right = shown.to_string().eq(&expected) && remembered == secrets.iter().map(|&it| it.to_owned()).collect();
    (!is_right).then(|| format!("{output} gives {shown}"))
}

fn assert_none(faults: impl IntoIterator<Item = Option<String>>) {
    let faults: Vec<_> = faults.into_iter().flatten().collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The same for the same `seed`.
fn made_from(parts: &[(&str, usize)], seed: &str) -> String {
    let choices = parts.iter().flat_map(|&(characters, count)| vec![characters.as_bytes(); count]);
    let choose = |(place, characters): (usize, &[u8])| {
        char::from(characters[usize::from(Sha256::digest(format!("{seed} {place}"))[0]) % characters.len()])
    };
    choices.enumerate().map(choose).collect::<String>().trim_end_matches('.').to_owned()
}

fn base64_digits(count: usize, seed: &str) -> String {
    made_from(&[("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", count)], seed)
}

#[test]
fn every_format_is_known_by_its_shape_alone() {
    assert!(FORMATS.len() >= 120);
    assert_none(FORMATS.iter().flat_map(|(name, parts)| {
        let token = made_from(parts, name);
        ["@", "found @ here", "[\"@\"]", "a\\n@\\n", "x%3D@"]
            .map(|text| fault(json!(text.replace('@', &token)), &[&token]))
    }));
}

#[test]
fn a_format_filled_with_one_letter_is_a_placeholder() {
    assert_none(FORMATS.iter().map(|(_, parts)| {
        let filler = |characters: &str| ['x', 'X', '0'].into_iter().find(|&it| characters.contains(it));
        let part = |&(characters, count): &(&str, usize)| {
            filler(characters).map_or(characters.to_owned(), String::from).repeat(count)
        };
        fault(json!(parts.iter().map(part).collect::<String>()), &[])
    }));
}

#[test]
fn a_named_secret_is_hidden_in_every_form() {
    let passwords = ["DB_PASSWORD", "db_password", "dbPassword", "db-password"];
    let keys = ["API_KEY", "api_key", "apiKey", "api-key"];
    let blanks = [
        ("‹value›", passwords, PASSWORDS),
        ("‹value›", keys, KEYS),
        ("‹password›", passwords, PASSWORDS),
        ("‹simple›", passwords, SIMPLE),
        ("‹key›", keys, KEYS),
    ];
    let mut faults = Vec::new();
    for form in texts(FORMS) {
        assert!(blanks.iter().any(|(blank, ..)| form.contains(blank)), "{form}");
        for (blank, names, values) in blanks.into_iter().filter(|(blank, ..)| form.contains(blank)) {
            let spellings = ["‹NAME›", "‹name›", "‹camelName›", "‹dashed-name›"].into_iter().zip(names);
            let named = spellings.fold(form.clone(), |form, (blank, name)| form.replace(blank, name));
            faults.extend(values.iter().map(|value| fault(json!(named.replace(blank, value)), &[value])));
        }
    }
    assert_none(faults);
}

#[test]
fn stand_ins_code_and_ids_are_left() {
    assert_none(texts(HARMLESS).map(|text| fault(json!(text), &[])));
}

#[test]
fn plain_words_count_where_only_a_password_can_stand() {
    assert_none([
        fault(json!("mysql://app:sunshine@db.internal/shop"), &["sunshine"]),
        fault(json!("password = 'BlueMonkey'"), &["BlueMonkey"]),
        fault(json!("passphrase: plum otter canyon violet"), &["plum otter canyon violet"]),
    ]);
}

#[test]
fn structures_name_their_secrets() {
    assert_none(
        [
            json!({ "pw": KEY, "id": 1 }),
            json!({ "headers": { "Authorization": [format!("Basic {KEY}")] } }),
            json!({ "env": [{ "value": KEY, "name": "DB_PASSWORD" }, { "name": "BUILD", "value": KEYS[0] }] }),
            json!({ "db_password": { "sensitive": true, "value": KEY } }),
            json!({ "args": ["--token", KEY, KEYS[0]] }),
            json!({ "api_keys": [KEY], "keys": [KEYS[0]] }),
            json!({ "secrets": { "payments": KEY, "tenant_id": KEYS[3] } }),
        ]
        .map(|output| fault(output, &[KEY])),
    );
}

#[test]
fn members_whose_names_are_hidden_all_stay() {
    let [first, second] = ["a", "b"].map(|seed| made_from(FORMATS[0].1, seed));
    assert_eq!(redacted(json!({ first: 1, second: 2 })).0, json!({ REDACTED: 1, format!("{REDACTED} 1"): 2 }));
}

#[test]
fn binary_payloads_are_never_changed() {
    use base64::Engine;
    let data = base64::prelude::BASE64_STANDARD.encode(format!("DB_PASSWORD={KEY}\n"));
    assert_none([
        fault(json!({ "type": "resource", "resource": { "uri": "file:///a", "blob": data } }), &[]),
        fault(json!({ "type": "image", "data": data }), &[]),
        fault(json!({ "inlineData": { "mimeType": "audio/wav", "data": data } }), &[]),
        fault(json!({ "type": "image", "source": { "type": "base64", "data": data } }), &[]),
        fault(json!({ "type": "image", "file": { "base64": data, "type": "image/png" } }), &[]),
        fault(json!({ "image_url": format!("data:image/png;base64,{data}") }), &[]),
        // Anything else is text.
        fault(json!({ "data": data }), &[data.trim_end_matches('=')]),
        fault(json!({ "type": "image", "data": format!("api_key: {KEY}") }), &[KEY]),
    ]);
}

#[test]
fn an_encoded_secret_is_found_after_many_paths() {
    let encoded = hex::encode(format!("DB_PASSWORD={KEY}"));
    assert_none([fault(json!("src/components/settings/panel\n".repeat(100) + &encoded), &[&encoded])]);
}

#[test]
fn a_private_key_is_hidden_whatever_stands_around_its_lines() {
    let body = [base64_digits(64, "a"), base64_digits(64, "b"), base64_digits(11, "c") + "="];
    let body = body.each_ref().map(String::as_str);
    let [header, footer] = ["BEGIN", "END"].map(|word| format!("-----{word} EC PRIVATE KEY-----"));
    let lines = [&[header.as_str()], &body[..], &[footer.as_str()]].concat();
    let margins = [
        ("", "\r\n"),
        ("", "\\n"),
        ("", " "),
        ("+", "\n"),
        ("  1234\t", "\n"),
        ("certs/server.txt-9-", "\n"),
        ("\"", "\\n\" +\n"),
    ];
    assert_none(margins.map(|(before, after)| {
        fault(json!(lines.iter().flat_map(|line| [before, line, after]).collect::<String>()), &body)
    }));
    // What `cut -d= -f1` leaves of a `.env`.
    let cut = body.map(|line| line.trim_end_matches('='));
    assert_none(
        ["\n", "\r\n"].map(|end| {
            fault(json!([&["PORT", "SIGNER"], &cut[..], &[footer.as_str(), "HOST"]].concat().join(end)), &cut)
        }),
    );
    assert_none([fault(json!(format!("{header}\n-----BEGIN CERTIFICATE-----\n{}", body[0])), &[])]);
}

#[test]
fn a_call_is_stopped_only_for_what_is_surely_a_secret() {
    let scene = Scene::new("");
    let write =
        |content: &str| scene.judge(&format!("fs_write {}", json!({ "path": "a.txt", "content": content }))).verdict;
    let token = made_from(FORMATS[0].1, "call");
    for content in
        [&token, "DB_PASSWORD=tiger4lily", "postgres://app:tiger4lily@db.internal/shop", &format!("token: {KEY}")]
    {
        assert_eq!(write(content), Verdict::Auth, "{content}");
    }
    let doubtful =
        ["password: tiger4lily", "login(user, password='Winter2031!')", &format!("https://a.example/b?sig={KEY}")];
    for content in texts(HARMLESS).filter(|text| !text.contains(REDACTED)).chain(doubtful.map(str::to_owned)) {
        assert_eq!(write(&content), Verdict::Pass, "{content}");
    }
}

#[test]
fn a_value_that_is_cut_short_loses_no_other_text() {
    for padding in ["", "x"] {
        let row = format!("user,password\n{}{padding},tiger4lily{}\nnext", "a".repeat(950), "é".repeat(50));
        let shown = redacted(json!(row)).0.to_string();
        assert!(shown.contains(REDACTED) && shown.ends_with("é\\nnext\""), "{shown}");
    }
}

#[test]
fn no_repeated_piece_takes_quadratic_time() {
    let pieces = [
        "eyJ-",
        "sk-ant-xxxxxxxx-",
        "key",
        "pw=",
        "pw=\"",
        "pw='\\\"",
        "pw: ",
        "pw:\n",
        "pw(",
        "pw is ",
        "<pw>",
        "<pw ",
        "name=pw ",
        "cookie: a=b;",
        "pw,x\n",
        "pw|",
        "://a:",
        "@tcp(",
        ":5432:",
        "mysql -p",
        "\x1b[m",
        "--BEGIN PRIVATE KEY ",
        "pw: a = ",
        "-Xk4Vb1Nm8Ty5Hc3Jd6q7_token\n",
        "pw=\"{",
        "pw/",
        "pw%%",
        "\\",
    ];
    for piece in pieces {
        let start = Instant::now();
        redacted(json!(format!("password={}", piece.repeat(400_000 / piece.len()))));
        // Linear work takes a fraction of this even unoptimised, and quadratic work takes many minutes.
        assert!(start.elapsed() < Duration::from_secs(30), "{piece:?}");
    }
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn cut_and_spliced_forms_never_panic_or_split_a_character(
        picks in proptest::collection::vec((any::<prop::sample::Index>(), 0..30_usize, 0..90_usize), 1..4),
        value in "(Xk4Vb1Nm8T)?[é𝄞'\"`\\\\\n\x1b<>=:;,@{(|# -]{0,3}(q7Lw2Zr9Hc3J)?",
    ) {
        static TEXTS: LazyLock<Vec<String>> = LazyLock::new(|| texts(FORMS).chain(texts(HARMLESS)).collect());
        let piece = |(pick, skipped, taken): &(prop::sample::Index, usize, usize)| {
            let parts = pick.get(&TEXTS).split(['‹', '›']).map(|part| match part {
                "value" | "key" | "simple" | "password" => &value,
                "NAME" | "name" | "camelName" | "dashed-name" => "PASSWORD",
                other => other,
            });
            parts.flat_map(str::chars).skip(skipped.saturating_sub(20)).take(*taken).collect::<String>()
        };
        let text = picks.iter().map(piece).collect::<String>().replace(REDACTED, "");
        let (shown, secrets) = redacted(json!(text));
        // A range that split a character would lose the text around it.
        let kept: Vec<_> = shown.as_str().unwrap().split(REDACTED).collect();
        let hidden: usize = secrets.iter().map(|secret| secret.len() * text.matches(secret).count()).sum();
        prop_assert!(kept.iter().all(|part| text.contains(part)) && kept.concat().len() + hidden >= text.len());
    }
}

#[test]
fn a_second_copy_of_a_hidden_value_goes_too() {
    let value = SIMPLE[1];
    let stdout = format!("DB_PASSWORD={value}\nAPI_TOKEN={value}Zt4\n«{value}Zt4» and {} differ", &value[..10]);
    let (hidden, secrets) = redacted(json!({ "stderr": [format!("login with {value} failed")], "stdout": stdout }));
    let stdout = format!("DB_PASSWORD={REDACTED}\nAPI_TOKEN={REDACTED}\n«{REDACTED}» and {} differ", &value[..10]);
    assert_eq!(hidden, json!({ "stderr": [format!("login with {REDACTED} failed")], "stdout": stdout }));
    assert_eq!(secrets.len(), 2);
}
