//! Whether a line goes on, after it has printed something that often holds secrets, in a way that keeps the
//! caller from hiding them.

use crate::analysis::call::Withholding;
use crate::syntax::posix::tree::Joint;

#[derive(Clone, Copy, Default)]
pub struct Outlook {
    /// A command has printed such a thing. Until then, the other fields stay false.
    pub has_printed: bool,
    /// It went to standard error, past any pipe.
    pub is_aside: bool,
    /// If the line ended here, its status might not be zero.
    pub may_fail: bool,
    /// Something has run since that may take long.
    pub may_linger: bool,
}

impl Outlook {
    pub(super) fn defeats(self, withholding: Withholding) -> bool {
        match withholding {
            Withholding::Always => false,
            Withholding::UnlessFailed => self.may_fail,
            Withholding::OnceEnded => self.may_linger,
            Withholding::Never => true,
        }
    }

    /// Takes into account that the latest command is joined to those `before` it.
    pub(super) fn join(&mut self, before: Self, joint: Joint) {
        match joint {
            Joint::And => self.may_fail |= before.may_fail,
            Joint::Or if before.has_printed => self.may_fail &= before.may_fail,
            Joint::Or | Joint::Always => {}
        }
    }
}
