//! Plugins that are written in WebAssembly's text format.

use wit_component::{ComponentEncoder, StringEncoding};

/// Parts of WASI, and an interface that is not.
const OUTSIDE: [&str; 3] = [
    "package wasi:clocks@0.2.0; interface monotonic-clock { now: func() -> u64; }",
    "package wasi:filesystem@0.2.0; interface preopens { resource descriptor; get-directories: func() -> list<tuple<descriptor, string>>; }",
    "package acme:net; interface http { get: func(); }",
];

/// A plugin whose `judge` runs `body`, and then objects with `verdict` (0 is AUTH, 1 BLOCK) if there is one.
pub fn component(imports: &str, body: &str, verdict: Option<u8>, reason: &str) -> Vec<u8> {
    let (objects, verdict, length) = (u8::from(verdict.is_some()), verdict.unwrap_or(0), reason.len());
    let reason: String = reason.bytes().map(|byte| format!("\\{byte:02x}")).collect();
    let mut module = wat::parse_str(format!(
        r#"(module {imports}
          (memory (export "memory") 4)
          (global $free (mut i32) (i32.const 65536))
          (data (i32.const 64) "{reason}")
          (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32)
            (global.get $free)
            (global.set $free (i32.and (i32.add (global.get $free) (i32.add (local.get 3) (i32.const 7))) (i32.const -8))))
          (func (export "doberman:plugin/rule@0.1.0#judge") (param {}) (result i32)
            {body}
            (i32.store8 (i32.const 0) (i32.const {objects}))
            (i32.store8 (i32.const 4) (i32.const {verdict}))
            (i32.store (i32.const 8) (i32.const 64))
            (i32.store (i32.const 12) (i32.const {length}))
            (i32.const 0)))"#,
        "i32 ".repeat(14)
    ))
    .unwrap();
    let mut resolve = wit_parser::Resolve::new();
    resolve.push_path(concat!(env!("CARGO_MANIFEST_DIR"), "/wit/plugin")).unwrap();
    for package in OUTSIDE {
        resolve.push_str("outside.wit", package).unwrap();
    }
    let world = "package test:test; world test { export doberman:plugin/rule@0.1.0; import acme:net/http;
        import wasi:clocks/monotonic-clock@0.2.0; import wasi:filesystem/preopens@0.2.0; }";
    let package = resolve.push_str("test.wit", world).unwrap();
    let world = resolve.select_world(&[package], None).unwrap();
    wit_component::embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8).unwrap();
    ComponentEncoder::default().module(&module).unwrap().validate(true).encode().unwrap()
}
