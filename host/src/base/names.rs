//! The spelling of values in files and stored rows.

#[path = "../../../wit/shared.rs"]
mod shared;

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Serialize, Serializer};
pub use shared::*;

use super::wit::actions::{ActionType, ShapeKind};
use super::wit::policies::{Class, Threshold, Tone, Weight};
use super::wit::seals::{Chain, Report};
use super::wit::settings::{Access, Allowance, Enforcement, Layer, Policy, Role};
use super::wit::verdicts::{Mode, Risk, Verdict};

/// A value that JSON holds by its name.
#[derive(Clone, Copy)]
pub struct ByName<T>(pub T);

impl<T: Named> Serialize for ByName<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.name())
    }
}

impl<T: Named> JsonSchema for ByName<T> {
    fn schema_name() -> Cow<'static, str> {
        std::any::type_name::<T>().into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "enum": Vec::from_iter(T::ALL.iter().map(|value| value.name())) })
    }
}
