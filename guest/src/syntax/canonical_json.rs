//! The canonical form of JSON, and the version ids made from it. The form is Python's
//! `json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)`, not RFC 8785.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

const DEEPEST: usize = 128;

/// The id of exactly these bytes.
pub fn id(canonical: &str) -> String {
    format!("pv1:{}", hex::encode(Sha256::digest(canonical)))
}

/// The canonical form of any JSON text. Of two equal keys the last wins.
pub fn of_text(json: &str) -> Result<String, String> {
    let mut out = String::with_capacity(json.len());
    rewrite(parse(json)?, 0, &mut out)?;
    Ok(out)
}

/// The canonical form of a value whose keys come in any order.
pub fn of(value: &impl Serialize) -> String {
    let mut tree = serde_json::to_value(value).expect("keys are text");
    tree.sort_all_objects();
    of_sorted(&tree)
}

/// The canonical form of a value that serialises its keys in order.
pub fn of_sorted(value: &impl Serialize) -> String {
    let mut out = Vec::with_capacity(2048);
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, PythonFloats)).expect("keys are text");
    String::from_utf8(out).expect("JSON is UTF-8")
}

/// A finite float as Python prints it.
pub fn float(value: f64) -> String {
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format_finite(value.abs());
    let (mantissa, exponent) = shortest.split_once('e').unwrap_or((shortest, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let padded = [whole, fraction].concat();
    let digits = padded.trim_matches('0');
    let zeros = padded.len() - padded.trim_start_matches('0').len();
    // The power of ten of the first digit.
    let power = exponent.parse::<isize>().unwrap_or(0) + whole.len().cast_signed() - zeros.cast_signed() - 1;
    let places = power.unsigned_abs();
    let magnitude = match power {
        _ if digits.is_empty() => "0.0".to_owned(),
        -4..0 => format!("0.{}{digits}", "0".repeat(places - 1)),
        0..16 if digits.len() > places + 1 => format!("{}.{}", &digits[..=places], &digits[places + 1..]),
        0..16 => format!("{digits}{}.0", "0".repeat(places + 1 - digits.len())),
        _ if digits.len() == 1 => format!("{digits}e{power:+03}"),
        _ => format!("{}.{}e{power:+03}", &digits[..1], &digits[1..]),
    };
    if value.is_sign_negative() { format!("-{magnitude}") } else { magnitude }
}

struct PythonFloats;

impl serde_json::ser::Formatter for PythonFloats {
    fn write_f64<W: ?Sized + io::Write>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        out.write_all(float(value).as_bytes())
    }
}

fn parse<'a, T: serde::Deserialize<'a>>(json: &'a str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| format!("not JSON: {error}"))
}

/// Works on each value's own text, so that an integer of any size keeps its digits.
fn rewrite(value: &RawValue, depth: usize, out: &mut String) -> Result<(), String> {
    if depth > DEEPEST {
        return Err(format!("nested more than {DEEPEST} deep"));
    }
    let text = value.get();
    match text.as_bytes().first() {
        Some(b'{') => {
            out.push('{');
            for (index, (key, value)) in parse::<BTreeMap<String, &RawValue>>(text)?.into_iter().enumerate() {
                out.extend([if index == 0 { "" } else { "," }, &quoted(&key), ":"]);
                rewrite(value, depth + 1, out)?;
            }
            out.push('}');
        }
        Some(b'[') => {
            out.push('[');
            for (index, value) in parse::<Vec<&RawValue>>(text)?.into_iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                rewrite(value, depth + 1, out)?;
            }
            out.push(']');
        }
        Some(b'"') => out.push_str(&quoted(&parse::<String>(text)?)),
        Some(b'-' | b'0'..=b'9') if text.contains(['.', 'e', 'E']) => out.push_str(&float(parse(text)?)),
        _ => out.push_str(if text == "-0" { "0" } else { text }),
    }
    Ok(())
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
