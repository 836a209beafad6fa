//! The README and `docs/`, checked against the real binary.
//!
//! A page's `console` and `sh` blocks run in order, in one throw-away home and repository. Each command must exit 0.
//! A `console` block also shows its whole output, with these marks:
//!
//! | Mark | Means |
//! |---|---|
//! | `…` | Any text within a line. On a line of its own, any number of lines. |
//! | `{NAME}` | An id. The first sight sets it, and later output and commands repeat it. |
//! | `‹text›` | A line that is typed at the prompt before it. |
//! | `[exit N]` | As the last line, another exit status. |
//!
//! A block of data with a name after its language, such as `yaml role.yaml`, is written to that file.

mod command;
mod page;
mod references;
mod rollout;
mod transcript;
mod walk;
