//! The lists of `data/credential_words.yaml`, which says what each holds.

include!(concat!(env!("OUT_DIR"), "/credential_words.rs"));
