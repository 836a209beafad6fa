//! Whether a file's content is older than the session, and so may be the user's own.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::hash::Kind;

use super::checkout::Checkout;
use crate::base::wit::work::Status;
use crate::os::{self, small_file};

const LARGEST_NOTES_MIB: u64 = 16;

/// Of a path or of a content, as git would name a blob of it.
type Digest = [u8; 20];

/// A session is known by a private file, which was written as it began.
#[derive(Clone)]
pub struct Session(pub PathBuf);

impl Session {
    fn began(&self) -> Option<SystemTime> {
        fs::metadata(&self.0).ok()?.modified().ok()
    }

    /// Holds a pair of digests for each older file that the session has changed.
    fn notes(&self) -> PathBuf {
        self.0.with_extension("older")
    }

    /// A change gives a file a new time, so what it held before the first one is noted. Only a loss asks git about that.
    pub fn note_before_change(&self, path: &Path) -> io::Result<()> {
        let (Ok(found), Some(began)) = (fs::metadata(path), self.began()) else { return Ok(()) };
        if !found.is_file() || found.modified()? > began {
            return Ok(());
        }
        let content = small_file::read(path).map(|content| content_digest(&content)).unwrap_or_default();
        os::private_file()
            .create(true)
            .append(true)
            .open(self.notes())?
            .write_all(&[path_digest(path), content].concat())
    }
}

pub struct Ages<'a> {
    session: Option<&'a Session>,
    began: OnceCell<Option<SystemTime>>,
    notes: OnceCell<HashMap<Digest, Digest>>,
}

impl<'a> Ages<'a> {
    pub fn new(session: Option<&'a Session>) -> Self {
        Self { session, began: OnceCell::new(), notes: OnceCell::new() }
    }

    /// With no session, everything is older.
    pub fn is_older(&self, checkout: Option<&mut Checkout>, path: &Path, found: &Metadata, status: Status) -> bool {
        let Some(began) = *self.began.get_or_init(|| self.session?.began()) else { return true };
        let is_born_since = |found: &Metadata| found.created().is_ok_and(|born| born > began);
        // Unpacking an archive gives new files old times.
        let is_unpacked = || {
            is_born_since(found)
                && path.parent().and_then(|it| fs::metadata(it).ok()).is_some_and(|it| is_born_since(&it))
        };
        if !found.modified().is_ok_and(|modified| modified > began) {
            return !is_unpacked();
        }
        match (self.notes.get_or_init(|| self.read_notes()).get(&path_digest(path)), checkout) {
            (Some(&noted), Some(checkout)) => !is_known_to_git(checkout, path, noted),
            (Some(_), None) => true,
            // A tracked file is as old as the checkout, whoever changed it.
            (None, _) => status != Status::Modified && found.created().is_ok() && !is_born_since(found),
        }
    }

    fn read_notes(&self) -> HashMap<Digest, Digest> {
        let bytes = self.session.and_then(|session| small_file::read_up_to(session.notes(), LARGEST_NOTES_MIB).ok());
        let bytes = bytes.unwrap_or_default();
        bytes.as_chunks::<20>().0.as_chunks::<2>().0.iter().map(|&[path, content]| (path, content)).collect()
    }
}

fn blob_id(bytes: &[u8]) -> Digest {
    let id = gix::objs::compute_hash(Kind::Sha1, gix::objs::Kind::Blob, bytes).ok();
    id.and_then(|id| id.as_bytes().try_into().ok()).unwrap_or_default()
}

fn path_digest(path: &Path) -> Digest {
    blob_id(&gix::path::to_unix_separators_on_windows(path.as_os_str().as_encoded_bytes().as_bstr()))
}

/// A checkout may have other line ends than git's own copy.
fn content_digest(content: &[u8]) -> Digest {
    blob_id(&content.replace("\r\n", "\n"))
}

/// Whether git has the content that was noted for `path`, in this commit or in an earlier one.
fn is_known_to_git(checkout: &mut Checkout, path: &Path, noted: Digest) -> bool {
    (checkout.repository.object_hash() == Kind::Sha1 && checkout.repository.has_object(ObjectId::Sha1(noted))) || {
        let committed = checkout.committed(checkout.inner(path).as_ref()).and_then(|id| checkout.text(id));
        committed.is_some_and(|content| content_digest(&content) == noted)
    }
}
