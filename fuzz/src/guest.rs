//! The guest's parsers, run natively.
#![no_main]

#[allow(dead_code, unused_imports)]
#[path = "../../guest/tests/guest/commands.rs"]
mod commands;
#[allow(dead_code)]
#[path = "../../guest/tests/guest/project.rs"]
mod project;
#[path = "../../guest/tests/guest/properties/mod.rs"]
mod properties;
#[allow(dead_code)]
#[path = "../../guest/tests/guest/scene.rs"]
mod scene;
#[allow(dead_code)]
#[path = "../../guest/tests/guest/support.rs"]
mod support;
mod target;
#[allow(dead_code)]
#[path = "../../guest/tests/guest/work.rs"]
mod work;

use properties::{audit, layers, powershell, scripts, shell, tables, trace, yaml};

libfuzzer_sys::fuzz_target!(
    init: target::choose(&[
        ("audit", audit::seeds, audit::check),
        ("layers", layers::seeds, layers::check),
        ("powershell", powershell::seeds, powershell::check),
        ("scripts", scripts::seeds, scripts::check),
        ("shell", shell::seeds, shell::check),
        ("tables", tables::seeds, tables::check),
        ("trace", trace::seeds, trace::check),
        ("yaml", yaml::seeds, yaml::check),
    ]),
    |bytes: &[u8]| target::check(bytes)
);
