//! Policy plugins.

mod component;
mod examples;
mod managing;
mod sandbox;

pub use component::component;
use hmac::{KeyInit, Mac};
use serde_json::Value;

use crate::support::{TestRepo, test_key, write};

pub fn blocker(reason: &str) -> Vec<u8> {
    component("", "", Some(1), reason)
}

impl TestRepo {
    #[track_caller]
    pub fn add_plugin(&self, name: &str, component: Vec<u8>) {
        self.write(&format!("{name}.wasm"), component);
        self.cli(&format!("plugins add {name}.wasm")).ok();
    }

    /// Makes the first plugin's code look like what another release compiled and sealed.
    pub fn outdate_plugin(&self) {
        let sha256 = self.cli("plugins list --json").json()[0]["sha256"].as_str().unwrap().to_owned();
        let file = self.user_file("components").join(&sha256);
        let code = b"code of another release";
        let seal = format!(r#"{{"states":[null,null],"code_blake3":"{}"}}"#, blake3::hash(code));
        let mac = hmac::Hmac::<sha2::Sha256>::new_from_slice(&test_key()).unwrap();
        let mac = mac.chain_update(b"\xffplugin\xff").chain_update(sha256 + &seal).finalize().into_bytes();
        write(&file.with_extension("cwasm"), code);
        write(&file.with_extension("seal"), format!("{seal}\n{}", hex::encode(&mac[..16])));
    }

    /// The verdict on a command line, then its first reason's code and words.
    #[track_caller]
    pub fn judged(&self, command: &str) -> String {
        let checked = self.run(&["check", "--json", command]).ok().json();
        let words = [&checked["verdict"], &checked["reasons"][0]["code"], &checked["reasons"][0]["why"]];
        words.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
    }
}
