//! Compiles the tables of `data/`, so that the guest builds nothing when it starts.

mod credentials;
mod lists;
#[allow(dead_code, reason = "the guest uses the rest")]
#[path = "../src/model/operation.rs"]
mod operation;
mod programs;
mod shapes;

use std::env;
use std::error::Error;
use std::path::PathBuf;

use granit_parser::{Event, Parser};
use serde_json::{Map, Value};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    credentials::compile(&out)?;
    lists::compile(&out)?;
    programs::compile(&out)?;
    shapes::compile(&out)
}

/// A document whose scalars are all text.
fn yaml(text: &str) -> Result<Value> {
    let mut open = vec![Vec::new()];
    for event in Parser::new_from_str(text) {
        let node = match event?.0 {
            Event::Scalar { value, .. } => Value::from(value),
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                open.push(Vec::new());
                continue;
            }
            Event::SequenceEnd { .. } => Value::Array(open.pop().unwrap_or_default()),
            Event::MappingEnd { .. } => {
                let mut members = Map::new();
                for [key, value] in open.pop().unwrap_or_default().as_chunks().0 {
                    if members.insert(key.as_str().ok_or("a key is not text")?.to_owned(), value.clone()).is_some() {
                        return Err(format!("{key} is given twice").into());
                    }
                }
                Value::Object(members)
            }
            _ => continue,
        };
        open.last_mut().ok_or("the nesting is broken")?.push(node);
    }
    Ok(open.concat().pop().unwrap_or_default())
}
