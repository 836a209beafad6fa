//! The user's fingerprint key.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use hmac::{Hmac, KeyInit, Mac};
use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};
use sha2::Sha256;

use crate::os::{self, small_file, whole_file};

const KEY_BYTES: usize = 32;

#[derive(Clone)]
pub struct Key {
    keyed: Hmac<Sha256>,
    /// The bytes of a key that no file holds yet.
    unsaved: Option<[u8; KEY_BYTES]>,
}

impl Key {
    pub fn path() -> Result<PathBuf> {
        os::path_from_env("DOBERMAN_KEY_FILE").map_or_else(|| Ok(os::user_dir()?.join("fingerprint.key")), Ok)
    }

    /// The saved key, if there is one. An unusable file is an error, and is never replaced.
    pub fn load() -> Result<Option<Self>> {
        let path = Self::path()?;
        let bytes = match small_file::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.with_context(|| format!("could not read the key {}", path.display()))?,
        };
        ensure!(bytes.len() >= KEY_BYTES, "the key {} is shorter than {KEY_BYTES} bytes", path.display());
        Ok(Some(Self { keyed: Hmac::new_from_slice(&bytes)?, unsaved: None }))
    }

    /// For what only reads, and can do without a key.
    pub fn if_usable() -> Option<Self> {
        Self::load().ok().flatten()
    }

    /// The saved key, or else a new one that exists only in memory until [`Self::save`].
    pub fn load_or_draft() -> Result<Self> {
        Self::load()?.map_or_else(Self::draft, Ok)
    }

    pub fn draft() -> Result<Self> {
        let mut bytes = [0; KEY_BYTES];
        getrandom::fill(&mut bytes).context("no randomness for a new key")?;
        Ok(Self { keyed: Hmac::new_from_slice(&bytes)?, unsaved: Some(bytes) })
    }

    pub fn load_or_create() -> Result<Self> {
        let mut key = Self::load_or_draft()?;
        key.save()?;
        Ok(key)
    }

    pub fn is_saved(&self) -> bool {
        self.unsaved.is_none()
    }

    /// Saves a draft. If another process saved its own first, this becomes that key.
    pub fn save(&mut self) -> Result<Saved> {
        let Some(bytes) = self.unsaved else {
            return Ok(Saved::Unchanged);
        };
        let path = std::path::absolute(Self::path()?)?;
        let context = || format!("could not create the key {}", path.display());
        if whole_file::create(&path, &bytes).with_context(context)? {
            self.unsaved = None;
            return Ok(Saved::Unchanged);
        }
        *self = Self::load()?.with_context(context)?;
        Ok(Saved::Replaced)
    }

    /// `parts` starts with what kind of thing it is.
    pub fn mark(&self, parts: &[&str]) -> Mark {
        let mac = parts.iter().fold(self.keyed.clone(), |mac, part| {
            mac.chain_update((part.len() as u64).to_le_bytes()).chain_update(part)
        });
        Mark::of(mac)
    }

    /// Shows that this user wrote `bytes`. An agent can have text fingerprinted under the same
    /// key, but no text starts with the byte 0xff.
    pub(crate) fn mac(&self, purpose: &str, bytes: &[u8]) -> String {
        let fingerprint = self.fingerprint(&[b"\xff", purpose.as_bytes(), b"\xff", bytes].concat());
        fingerprint.as_str()["hmac:".len()..][..32].to_owned()
    }

    /// Tells keys apart.
    pub(crate) fn id(&self) -> String {
        self.mac("id", &[])
    }

    /// `hmac:` and the hex HMAC-SHA256 of exactly `bytes`.
    pub fn fingerprint(&self, bytes: &[u8]) -> Fingerprint {
        let mut text = [b"hmac:".as_slice(), &[0; 64]].concat();
        let mac = self.keyed.clone().chain_update(bytes).finalize().into_bytes();
        hex::encode_to_slice(mac, &mut text[5..]).expect("32 bytes make 64 digits");
        Fingerprint(String::from_utf8(text).expect("digits are text"))
    }

    /// The mark of that fingerprint.
    pub fn fingerprint_mark(&self, bytes: &[u8]) -> Mark {
        Mark::of(self.keyed.clone().chain_update(bytes))
    }
}

/// The first bytes of a fingerprint, where only equality matters and rows are many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Mark([u8; 16]);

impl Mark {
    fn of(mac: Hmac<Sha256>) -> Self {
        let bytes = mac.finalize().into_bytes();
        Self(std::array::from_fn(|place| bytes[place]))
    }

    pub fn of_fingerprint(text: &str) -> Option<Self> {
        let mut bytes = [0; 16];
        hex::decode_to_slice(text.strip_prefix("hmac:")?.get(..32)?, &mut bytes).ok().map(|()| Self(bytes))
    }

    /// One of a series that sorts together, by its number.
    pub fn numbered(mut self, number: u32) -> Self {
        self.0[12..].copy_from_slice(&number.to_be_bytes());
        self
    }

    /// Differs in the last bits, unless `which` is 0.
    pub fn sibling(self, which: u32) -> Self {
        self.numbered(self.number() ^ which)
    }

    pub fn number(self) -> u32 {
        u128::from_be_bytes(self.0) as u32
    }
}

impl ToSql for Mark {
    fn to_sql(&self, place: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(place)
    }
}

impl FromSql for Mark {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        FromSql::column_result(value).map(Self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saved {
    Unchanged,
    /// Fingerprints made with the draft are worthless.
    Replaced,
}

/// A value that may be stored, because it cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(String);

impl Fingerprint {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        fingerprint.0
    }
}
