//! What a plugin cannot do.

use super::{blocker, component};
use crate::live::shell;
use crate::support::TestRepo;

const CLOCK: &str = r#"(import "wasi:clocks/monotonic-clock@0.2.0" "now" (func $now (result i64)))"#;
const FOLDERS: &str = r#"(import "wasi:filesystem/preopens@0.2.0" "get-directories" (func $folders (param i32)))"#;

#[test]
fn one_that_traps_loops_or_exhausts_memory_makes_the_call_ask() {
    for (imports, body, cause) in [
        ("", "unreachable", "it trapped"),
        ("", "(loop (br 0))", "it ran out of fuel"),
        ("", "(loop (memory.fill (i32.const 0) (i32.const 0) (i32.const 200000)) (br 0))", "it ran out of fuel"),
        ("", "(loop (br_if 0 (i32.ne (memory.grow (i32.const 64)) (i32.const -1))))", "it ran out of memory"),
        (CLOCK, "(loop (br_if 0 (i64.eqz (call $now))))", "it made too many WASI calls"),
    ] {
        let repo = TestRepo::new();
        repo.add_plugin("bad", component(imports, body, None, ""));
        assert_eq!(repo.judged("ls"), format!("AUTH rule_error The plugin bad could not judge this call: {cause}."));
        assert!(repo.judged("rm -rf ~").starts_with("BLOCK"));
    }
}

#[test]
fn one_that_asks_for_the_clock_or_a_file_gets_zero_and_no_folder() {
    let repo = TestRepo::new();
    let body = "(if (i64.ne (call $now) (i64.const 0)) (then unreachable))
        (i32.store (i32.const 36) (i32.const 9)) (call $folders (i32.const 32))
        (if (i32.load (i32.const 36)) (then unreachable))";
    repo.add_plugin("curious", component(&[CLOCK, FOLDERS].concat(), body, None, ""));
    assert_eq!(repo.judged("ls"), "PASS");
}

#[test]
fn one_that_imports_anything_else_is_not_added() {
    let repo = TestRepo::new();
    for (bytes, cause) in [
        (
            component(r#"(import "acme:net/http" "get" (func $get))"#, "(call $get)", None, ""),
            "imports `acme:net/http`",
        ),
        (wat::parse_str("(component)").unwrap(), "that component is not a plugin"),
        (wat::parse_str("(module)").unwrap(), "that is not a component"),
    ] {
        repo.write("x.wasm", bytes);
        repo.cli("plugins add x.wasm").fails_with(cause);
    }
    assert_eq!(repo.says("plugins list --json"), "[]");
}

#[test]
fn nothing_lasts_from_one_call_to_the_next() {
    let repo = TestRepo::new();
    let body = "(if (i32.load (i32.const 32)) (then unreachable)) (i32.store (i32.const 32) (i32.const 1))";
    repo.add_plugin("counter", component("", body, None, ""));
    let mut proxy = repo.serve();
    assert_eq!([(); 2].map(|()| proxy.call(crate::serve::running("ls"))), ["ok", "ok"]);
}

#[test]
fn its_reason_is_cut_and_escaped_and_never_stored() {
    let repo = TestRepo::new();
    let reason = format!("quoted-argument\u{1b}[2J\n{}", "x".repeat(5000));
    repo.add_plugin("loud", component("", "", Some(0), &reason));
    let mut proxy = repo.serve();
    for shown in
        [repo.says("check ls"), repo.hook("pre", &shell(&repo, "ls")).stdout, proxy.call(crate::serve::running("ls"))]
    {
        assert!(shown.contains("quoted-argument") && !shown.contains('\u{1b}') && shown.len() < 1000, "{shown}");
    }
    for (file, bytes) in repo.files().iter().filter(|(file, _)| !file.to_string_lossy().ends_with("wasm")) {
        assert!(memchr::memmem::find(bytes, b"quoted-argument").is_none(), "{}", file.display());
    }
}

#[test]
fn one_that_is_missing_or_altered_makes_the_call_ask_until_it_is_added_again() {
    let repo = TestRepo::new();
    repo.add_plugin("no", blocker("No."));
    let listed = repo.cli("plugins list --json").json();
    let file = repo.user_file("components").join(listed[0]["sha256"].as_str().unwrap());
    let mut proxy = repo.serve();
    for (extension, is_deleted, cause) in [
        ("wasm", true, "it is not installed"),
        ("cwasm", true, "it is not installed"),
        ("wasm", false, "its component was altered"),
        ("cwasm", false, "its compiled code was altered"),
        ("seal", false, "its seal is missing or was altered"),
    ] {
        assert!(proxy.call(crate::serve::running("ls")).contains("plugin_objection"));
        let file = file.with_extension(extension);
        let (mut bytes, modified) = (std::fs::read(&file).unwrap(), file.metadata().unwrap().modified().unwrap());
        *bytes.last_mut().unwrap() ^= 1;
        std::fs::write(&file, bytes).unwrap();
        std::fs::File::open(&file).unwrap().set_modified(modified).unwrap();
        if is_deleted {
            std::fs::remove_file(&file).unwrap();
        }
        assert_eq!(repo.judged("ls"), format!("AUTH rule_error The plugin no could not judge this call: {cause}."));
        assert!(extension == "seal" || proxy.call(crate::serve::running("ls")).contains(cause));
        assert!(repo.cli("doctor").stdout.contains(&format!("[warn] Plugins: no: {cause}")));
        assert!(repo.says("plugins add no.wasm").starts_with("Reinstalled no"));
    }

    // As a restored backup would be.
    let code = file.with_extension("cwasm");
    std::fs::write(&code, std::fs::read(&code).unwrap()).unwrap();
    assert!(repo.judged("ls").starts_with("BLOCK"));
}

#[test]
fn code_that_another_release_compiled_is_built_again() {
    let repo = TestRepo::new();
    repo.add_plugin("no", blocker("No."));
    repo.outdate_plugin();
    assert!(repo.judged("ls").starts_with("BLOCK plugin_objection"));
}
