//! The spelling of enum values in files and stored rows.

/// An enum whose values have fixed, case-sensitive names.
pub trait Named: Copy + 'static {
    /// Every value, in order of rank.
    const ALL: &'static [Self];

    fn name(self) -> &'static str;

    fn parse(name: &str) -> Option<Self>;
}

/// Implements [`Named`]. List the values in the order of their declaration.
macro_rules! named {
    ($type:ty { $($value:ident = $name:literal),+ $(,)? }) => {
        impl $crate::names::Named for $type {
            const ALL: &'static [Self] = &[$(Self::$value),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$value => $name),+
                }
            }

            fn parse(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$value),)+
                    _ => None,
                }
            }
        }
    };
}
pub(crate) use named;
