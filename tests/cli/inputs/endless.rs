//! An input that never ends its line is refused, not read for ever.

use crate::support::TestRepo;

#[test]
fn a_device_of_zeros_is_refused() {
    let repo = TestRepo::new();
    for line in ["memory seed --from /dev/zero", "audit verify /dev/zero"] {
        repo.cli(line).fails_with("a line runs on for more than 1 GiB");
    }
}
