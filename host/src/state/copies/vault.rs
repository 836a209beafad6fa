//! The folder of copies, under its lock: adding one, and making room.
//!
//! Nothing here waits for the disk, so a power cut can leave a piece damaged. A piece is therefore compared before
//! it is shared, and hashed before it is restored.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use jiff::SignedDuration;

use super::manifest::{self, Content, Copy, Entry, Origin};
use super::{Unkept, survey, unfinished};
use crate::base::stamp::Stamp;
use crate::os::whole_file::{Access, Draft};
use crate::os::{self, small_file};

/// A file is cut into pieces, so that a small change to a large one stores little.
const PIECE_MIB: u64 = 1;
/// What even the smallest file takes of a disk.
const BLOCK_BYTES: u64 = 4096;
/// No copy goes before this, since its call may still be waiting for a person's answer.
const SHORTEST_STAY: SignedDuration = SignedDuration::from_hours(24);
const SWEEP_INTERVAL: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy)]
pub struct Limits {
    /// Of one copy.
    pub entries: usize,
    /// Of one copy.
    pub bytes: u64,
    /// Of all copies, in bytes.
    pub cap: u64,
}

impl Limits {
    pub const USUAL: Self = Self { entries: 20_000, bytes: 256 << 20, cap: 2 << 30 };
}

pub struct Vault {
    folder: PathBuf,
    limits: Limits,
    now: Stamp,
    /// The lock. It holds the next two fields.
    usage: File,
    /// Counted before they are written, so that a kill never leaves it too low.
    bytes: u64,
    /// In Unix seconds.
    swept_at: i64,
    /// The pieces of the copy that is being added, which no manifest names yet, and whether each is new.
    pending: HashMap<String, bool>,
}

impl Vault {
    /// It waits for other writers.
    pub fn open(folder: &Path, limits: Limits, now: Stamp) -> io::Result<Self> {
        let path = folder.join("usage");
        let open = || File::options().read(true).write(true).open(&path);
        let mut usage = open().or_else(|_| {
            os::create_private_dir(folder)?;
            os::create_private_file(&path).and_then(|_| open())
        })?;
        usage.lock()?;
        // A record that is missing makes a sweep due, which counts afresh.
        let mut record = [[0; 8]; 2];
        let is_whole = usage.read_exact(record.as_flattened_mut()).is_ok();
        let (bytes, swept_at) = (u64::from_le_bytes(record[0]), i64::from_le_bytes(record[1]));
        let swept_at = if is_whole { swept_at } else { 0 };
        Ok(Self { folder: folder.to_owned(), limits, now, usage, bytes, swept_at, pending: HashMap::new() })
    }

    pub fn expire_if_due(&mut self) -> io::Result<()> {
        let is_due = self.now.timestamp().as_second().abs_diff(self.swept_at) > SWEEP_INTERVAL.as_secs().unsigned_abs();
        if is_due { self.sweep(self.limits.cap) } else { Ok(()) }
    }

    /// Reads the files among `entries`, and returns the path of the copy's manifest.
    pub fn add(&mut self, action_id: &str, origin: Origin, entries: Vec<Entry>) -> Result<PathBuf, Unkept> {
        let path = manifest::folder(&self.folder).join(action_id);
        let added = self.add_contents(entries).and_then(|entries| {
            let manifest = Copy { origin, entries }.to_bytes()?;
            self.write(&path, &manifest)
        });
        // On a full disk, half a copy would only keep it full.
        for (piece, _) in std::mem::take(&mut self.pending).iter().filter(|(_, is_new)| **is_new && added.is_err()) {
            fs::remove_file(self.piece_path(piece)).ok();
        }
        added.map(|()| path)
    }

    /// Makes a copy survive a power cut.
    pub fn sync(&self, manifest: &Path) -> io::Result<()> {
        let pieces: HashSet<PathBuf> = Copy::read(manifest)?.pieces().map(|piece| self.piece_path(piece)).collect();
        for file in pieces.iter().map(PathBuf::as_path).chain([manifest]) {
            File::options().write(true).open(file)?.sync_all()?;
        }
        let folders = [self.pieces_folder(), manifest::folder(&self.folder)];
        folders.iter().filter(|folder| folder.is_dir()).try_for_each(|folder| os::sync_dir(folder))
    }

    pub fn read_piece(&self, piece: &str) -> io::Result<Vec<u8>> {
        match small_file::read_up_to(self.piece_path(piece), PIECE_MIB) {
            Ok(bytes) if name_of(&bytes) == piece => Ok(bytes),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Err(io::Error::new(ErrorKind::InvalidData, "its copy is damaged")),
        }
    }

    fn add_contents(&mut self, entries: Vec<Entry>) -> Result<Vec<Entry>, Unkept> {
        let (mut kept, mut total) = (Vec::with_capacity(entries.len()), 0);
        for mut entry in entries {
            if let Content::File { bytes, pieces, .. } = &mut entry.content {
                let (file, length) = match os::entries::open_regular(&entry.path) {
                    Err(error) if survey::is_missing(&error) => continue,
                    opened => opened?,
                };
                // It may have grown since the survey.
                total = length.saturating_add(total);
                if total > self.limits.bytes {
                    return Err(Unkept::TooLarge);
                }
                *bytes = 0;
                for piece in pieces_of(file, length) {
                    let piece = piece?;
                    *bytes += piece.len() as u64;
                    pieces.push(self.add_piece(&piece)?);
                }
            }
            kept.push(entry);
        }
        Ok(kept)
    }

    fn add_piece(&mut self, bytes: &[u8]) -> Result<String, Unkept> {
        let piece = name_of(bytes);
        if !self.pending.contains_key(&piece) {
            let path = self.piece_path(&piece);
            let stored = small_file::read_up_to(&path, PIECE_MIB);
            self.pending.insert(piece.clone(), stored.as_ref().is_err_and(survey::is_missing));
            if !stored.is_ok_and(|stored| stored == bytes) {
                self.write(&path, bytes)?;
            }
        }
        Ok(piece)
    }

    pub fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<(), Unkept> {
        let (size, cap) = (on_disk(bytes.len() as u64), self.limits.cap);
        if self.bytes.saturating_add(size) > cap {
            // Freeing more than is needed spares the next calls a sweep.
            self.sweep((cap - cap / 8).saturating_sub(size))?;
            if self.bytes + size > cap {
                return Err(Unkept::NoRoom);
            }
        }
        self.bytes = self.bytes.saturating_add(size);
        self.save_usage()?;
        let draft = Draft::holding(path, Access::Owner, bytes).or_else(|_| Draft::private(path, bytes))?;
        os::entries::start_writing_out(draft.file());
        Ok(draft.commit_unsynced()?)
    }

    /// Removes the copies that have expired, then the oldest until `most` bytes are left, and what no copy needs.
    fn sweep(&mut self, most: u64) -> io::Result<()> {
        let mut unneeded = sizes_in(&self.pieces_folder())?;
        let mut copies = Vec::new();
        for (name, size) in sizes_in(&manifest::folder(&self.folder))? {
            let path = manifest::folder(&self.folder).join(name);
            match Copy::read(&path) {
                Ok(copy) => copies.push((copy.origin.clone(), copy.pieces().cloned().collect::<Vec<_>>(), path, size)),
                Err(error) if error.kind() == ErrorKind::InvalidData => fs::remove_file(path)?,
                // It has just been discarded.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        copies.sort_by_key(|(origin, ..)| std::cmp::Reverse(origin.kept_at));

        let mut bytes: u64 = self.pending.keys().filter_map(|piece| unneeded.remove(piece)).sum();
        for (origin, pieces, path, size) in copies {
            let own: HashMap<&String, u64> =
                pieces.iter().filter_map(|piece| Some((piece, *unneeded.get(piece)?))).collect();
            let more = size + own.values().sum::<u64>();
            let is_young = self.now.timestamp().duration_since(origin.kept_at.timestamp()).abs() < SHORTEST_STAY;
            if is_young || (origin.expires_at() > self.now && bytes + more <= most) {
                bytes += more;
                pieces.iter().for_each(|piece| _ = unneeded.remove(piece));
            } else {
                fs::remove_file(path)?;
            }
        }
        let is_gone = |action_id: &str| !manifest::folder(&self.folder).join(action_id).exists();
        unfinished::all(&self.folder).iter().filter(|it| is_gone(&it.action_id)).for_each(|it| it.forget(&self.folder));
        unneeded.keys().try_for_each(|piece| fs::remove_file(self.piece_path(piece)))?;
        (self.bytes, self.swept_at) = (bytes, self.now.timestamp().as_second());
        self.save_usage()
    }

    fn save_usage(&mut self) -> io::Result<()> {
        self.usage.rewind()?;
        self.usage.write_all([self.bytes.to_le_bytes(), self.swept_at.to_le_bytes()].as_flattened())
    }

    fn pieces_folder(&self) -> PathBuf {
        self.folder.join("pieces")
    }

    fn piece_path(&self, piece: &str) -> PathBuf {
        self.pieces_folder().join(piece)
    }
}

/// It reads no more than `length`, so a file that keeps growing ends too.
pub fn pieces_of(file: File, length: u64) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let mut rest = file.take(length);
    std::iter::from_fn(move || {
        let size = rest.limit().min(PIECE_MIB << 20);
        let mut piece = Vec::with_capacity(size as usize);
        (&mut rest).take(size).read_to_end(&mut piece).map(|read| (read > 0).then_some(piece)).transpose()
    })
}

pub fn name_of(piece: &[u8]) -> String {
    blake3::hash(piece).to_string()
}

fn on_disk(bytes: u64) -> u64 {
    bytes.next_multiple_of(BLOCK_BYTES)
}

/// The files in a folder, by name.
fn sizes_in(folder: &Path) -> io::Result<HashMap<String, u64>> {
    let sized = |entry: fs::DirEntry| {
        let found = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        Some((entry.file_name().into_string().ok()?, on_disk(found.len())))
    };
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(HashMap::new()),
        entries => entries?.filter_map(|entry| entry.map(sized).transpose()).collect(),
    }
}
