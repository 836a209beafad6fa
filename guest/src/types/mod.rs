//! The engine's WIT world. Its records double as the guest's own types, so that
//! nothing is converted at the boundary.

pub mod names;

wit_bindgen::generate!({
    path: "../wit/engine",
    world: "engine",
    additional_derives: [PartialEq, serde::Serialize, serde::Deserialize],
    generate_unused_types: true,
    pub_export_macro: true,
    default_bindings_module: "doberman_guest::types",
});

/// The types of interfaces that are imported, or only used.
pub use doberman::engine as imported;
/// The types of exported interfaces.
pub use exports::doberman::engine as exported;
