//! Prints a plugin that reads outside its memory. `scripts/check-binary` sees whether each platform catches that.

#[path = "cli/plugins/component.rs"]
#[expect(clippy::unwrap_used, reason = "it is written for the tests")]
mod component;

use std::io::{self, Write};

fn main() -> io::Result<()> {
    io::stdout().write_all(&component::component("", "(drop (i32.load (i32.const 0x7fffffff)))", None, ""))
}
