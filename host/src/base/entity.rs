//! Whose baseline it is.

/// One role in one repository, under one key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EntityId(pub(crate) String);

impl EntityId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Enough of it to tell entities apart, where rows are many.
    pub fn digits(&self) -> &str {
        self.0.get(5..21).unwrap_or(&self.0)
    }

    /// The form that people see: `hmac:` and seven digits.
    pub fn shown(&self) -> &str {
        self.0.get(..12).unwrap_or(&self.0)
    }
}
