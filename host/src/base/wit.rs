//! The records and enums of the engine's world, by interface.

pub use bindings::doberman::engine::*;
pub use bindings::exports::doberman::engine::*;

pub mod bindings {
    wasmtime::component::bindgen!({ path: "wit/engine", world: "engine", additional_derives: [PartialEq, serde::Serialize, serde::Deserialize] });
}
