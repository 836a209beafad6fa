//! One working tree, compared with its `HEAD` and its index. Nothing is read before it is needed.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix::ObjectId;
use gix::bstr::{BStr, BString, ByteSlice};
use gix::index::entry::{Mode, Stage, Stat, stat};
use gix::objs::Kind;
use gix::worktree::stack::state::ignore::Source;

use crate::base::git::top_around;
use crate::base::wit::work::Status;
use crate::os::small_file;

/// Up to here, files are hashed, and the index is not read for their times.
const HASHED_BEFORE_INDEX: u64 = 2 << 20;
/// Past this, a file that the index does not vouch for counts as modified.
const MOST_HASHED_MIB: u64 = 256;
/// What opening a file costs, in bytes hashed.
const COST_OF_FILE: u64 = 8 << 10;
const LARGEST_TEXT_MIB: u64 = 1;

/// The entries of a tree, and whether each is a tree itself.
type Tree = HashMap<BString, (ObjectId, bool)>;

pub struct Checkout {
    pub top: PathBuf,
    pub repository: gix::Repository,
    head_tree: OnceCell<Option<ObjectId>>,
    /// Those of `HEAD`, by their paths.
    trees: HashMap<BString, Tree>,
    index: OnceCell<Option<Rc<gix::index::File>>>,
    index_bytes: OnceCell<u64>,
    ignores: Option<gix::worktree::Stack>,
    hashed: u64,
}

impl Checkout {
    pub fn around(path: &Path) -> Option<Self> {
        Self::at(top_around(path)?)
    }

    pub fn at(top: &Path) -> Option<Self> {
        // The user's own settings name a file of patterns to ignore. To find the system's, gix may start git.
        let mut permissions = gix::open::Permissions::isolated();
        (permissions.config.user, permissions.config.git) = (true, true);
        (permissions.env.home, permissions.env.xdg_config_home) =
            (gix::sec::Permission::Allow, gix::sec::Permission::Allow);
        let repository = gix::open_opts(top, gix::open::Options::isolated().permissions(permissions)).ok()?;
        // `core.worktree` can put the files that git changes anywhere.
        let workdir = repository.workdir()?;
        (workdir == top || dunce::canonicalize(workdir).ok()? == dunce::canonicalize(top).ok()?).then(|| Self {
            top: top.to_owned(),
            repository,
            head_tree: OnceCell::new(),
            trees: HashMap::new(),
            index: OnceCell::new(),
            index_bytes: OnceCell::new(),
            ignores: None,
            hashed: 0,
        })
    }

    /// `path` as git spells it.
    pub fn inner(&self, path: &Path) -> BString {
        let bytes = path.strip_prefix(&self.top).unwrap_or(path).as_os_str().as_encoded_bytes();
        gix::path::to_unix_separators_on_windows(bytes.as_bstr()).into_owned()
    }

    pub fn outer(&self, inner: &BStr) -> PathBuf {
        self.top.join(inner.to_path_lossy())
    }

    pub fn index(&self) -> Option<Rc<gix::index::File>> {
        let (path, hash) = (self.repository.index_path(), self.repository.object_hash());
        let read = || {
            let is_readable = fs::metadata(&path).ok().is_none_or(|found| found.is_file());
            // Checking its checksum would take longer than all else.
            is_readable.then(|| gix::index::File::at_or_default(&path, hash, true, Default::default()).ok())?
        };
        self.index.get_or_init(|| read().map(Rc::new)).clone()
    }

    /// The index, if there has been reason to read it.
    pub fn index_if_read(&self) -> Option<Rc<gix::index::File>> {
        self.index.get()?.clone()
    }

    /// By `HEAD` alone, so a file that is only staged is untracked.
    pub fn status(&mut self, path: &Path, found: &Metadata) -> Status {
        let inner = self.inner(path);
        match self.committed(inner.as_ref()) {
            Some(id) if self.holds(path, found, id) => Status::Committed,
            Some(_) => Status::Modified,
            None if self.is_ignored(path, false) => Status::Ignored,
            None => Status::Untracked,
        }
    }

    /// The blob that `HEAD` has at a path.
    pub fn committed(&mut self, inner: &BStr) -> Option<ObjectId> {
        self.entry(inner).filter(|(_, is_tree)| !is_tree).map(|(id, _)| id)
    }

    pub fn has_committed_folder(&mut self, inner: &BStr) -> bool {
        self.entry(inner).is_some_and(|(_, is_tree)| is_tree)
    }

    fn entry(&mut self, inner: &BStr) -> Option<(ObjectId, bool)> {
        if inner.is_empty() {
            return self
                .head_tree
                .get_or_init(|| Some(self.repository.head_tree_id().ok()?.detach()))
                .map(|id| (id, true));
        }
        let (folder, name) = split(inner);
        if !self.trees.contains_key(folder) {
            let id = self.entry(folder).filter(|(_, is_tree)| *is_tree);
            let tree = id.and_then(|(id, _)| read_tree(&self.repository, id)).unwrap_or_default();
            self.trees.insert(folder.to_owned(), tree);
        }
        self.trees.get(folder)?.get(name).copied()
    }

    /// Whether the file at `path` has the content of the blob `id`.
    pub fn holds(&mut self, path: &Path, found: &Metadata, id: ObjectId) -> bool {
        let cost = found.len() + COST_OF_FILE;
        if self.index.get().is_some() || self.is_index_cheaper(self.hashed + cost) {
            let inner = self.inner(path);
            let index = self.index();
            let entry = index.as_ref().and_then(|index| {
                let entry = index.entry_by_path_and_stage(inner.as_ref(), Stage::Unconflicted)?;
                is_fresh(index, entry, found).then_some(entry.id)
            });
            if let Some(known) = entry {
                return known == id;
            }
        }
        if self.hashed + cost > MOST_HASHED_MIB << 20 {
            return false;
        }
        self.hashed += cost;
        let content = if found.is_symlink() {
            fs::read_link(path).map(|target| target.into_os_string().into_encoded_bytes())
        } else {
            small_file::read_up_to(path, MOST_HASHED_MIB)
        };
        let is_blob = |content: &[u8]| gix::objs::compute_hash(id.kind(), Kind::Blob, content).is_ok_and(|it| it == id);
        content.is_ok_and(|content| {
            is_blob(&content)
                || (content.contains_str("\r\n")
                    && self.converts_line_ends()
                    && is_blob(&content.replace("\r\n", "\n")))
        })
    }

    /// Reading a byte of the index costs about as much as hashing one.
    fn is_index_cheaper(&self, hashed: u64) -> bool {
        let index_bytes = || fs::metadata(self.repository.index_path()).map_or(0, |found| found.len());
        hashed > HASHED_BEFORE_INDEX && hashed > *self.index_bytes.get_or_init(index_bytes)
    }

    fn converts_line_ends(&self) -> bool {
        let setting = self.repository.config_snapshot().string("core.autocrlf").map(|value| value.to_ascii_lowercase());
        // Git for Windows turns it on in the system's settings, which are not read.
        setting.map_or(cfg!(windows), |value| !matches!(&value[..], b"false" | b"no" | b"off" | b"0"))
            || small_file::read(self.top.join(".gitattributes"))
                .is_ok_and(|attributes| attributes.contains_str("text") || attributes.contains_str("eol="))
    }

    pub fn is_ignored(&mut self, path: &Path, is_folder: bool) -> bool {
        if self.ignores.is_none() {
            let no_index = gix::index::State::new(self.repository.object_hash());
            let stack = self.repository.excludes(&no_index, None, Source::WorktreeThenIdMappingIfNotSkipped);
            self.ignores = stack.ok().map(gix::AttributeStack::detach);
        }
        let (Some(ignores), Ok(inner)) = (&mut self.ignores, path.strip_prefix(&self.top)) else { return false };
        let mode = if is_folder { Mode::DIR } else { Mode::FILE };
        !inner.as_os_str().is_empty()
            && ignores.at_path(inner, Some(mode), &self.repository.objects).is_ok_and(|it| it.is_excluded())
    }

    /// Whether the index is known to have what `HEAD` has below a folder. It remembers the ids of unchanged folders,
    /// which saves reading their trees.
    pub fn is_folder_committed(&mut self, index: &gix::index::File, folder: &BStr) -> bool {
        let (mut cached, mut above) = (index.tree(), BString::default());
        let mut names = folder.split_str("/").filter(|name| !name.is_empty());
        while let Some(tree) = cached {
            if tree.num_entries.is_some() && self.entry(above.as_ref()) == Some((tree.id, true)) {
                return true;
            }
            let Some(name) = names.next() else { break };
            cached = tree.children.binary_search_by(|child| child.name[..].cmp(name)).ok().map(|it| &tree.children[it]);
            let slash = (!above.is_empty()).then_some(b'/');
            above.extend(slash.iter().chain(name));
        }
        false
    }

    pub fn staged(&mut self) -> Option<Vec<PathBuf>> {
        let (index, mut changed) = (self.index()?, Vec::new());
        let folder = |entry: &gix::index::Entry| split(entry.path(&index)).0;
        for run in index.entries().chunk_by(|one, other| folder(one) == folder(other)) {
            if self.is_folder_committed(&index, folder(&run[0])) {
                continue;
            }
            for entry in run.iter().filter(|entry| matches!(entry.mode, Mode::FILE | Mode::FILE_EXECUTABLE)) {
                if self.committed(entry.path(&index)) != Some(entry.id) {
                    changed.push(self.outer(entry.path(&index)));
                }
            }
        }
        Some(changed)
    }

    /// The content of a blob, unless it is large.
    pub fn text(&self, id: ObjectId) -> Option<Vec<u8>> {
        let is_small = self.repository.find_header(id).ok()?.size() <= LARGEST_TEXT_MIB << 20;
        is_small.then(|| self.repository.find_blob(id).ok().map(|mut blob| blob.take_data()))?
    }

    pub fn added_lines(&mut self, path: &Path, is_staged: bool) -> Option<String> {
        let inner = self.inner(path);
        let new = if is_staged {
            self.text(self.index()?.entry_by_path(inner.as_ref())?.id)?
        } else {
            fs::symlink_metadata(path).ok().filter(Metadata::is_file)?;
            let mut start = Vec::new();
            crate::os::open_without_waiting(path).ok()?.take(LARGEST_TEXT_MIB << 20).read_to_end(&mut start).ok()?;
            start
        };
        if new.contains(&0) {
            return None;
        }
        let old = self.committed(inner.as_ref()).and_then(|id| self.text(id)).unwrap_or_default();
        let known: HashSet<&[u8]> = old.lines().collect();
        Some(gix::bstr::join("\n", new.lines().filter(|line| !known.contains(line))).to_str_lossy().into_owned())
    }
}

/// Whether the index's record of a file still stands. One that was written as late as the index itself proves nothing.
pub fn is_fresh(index: &gix::index::File, entry: &gix::index::Entry, found: &Metadata) -> bool {
    let options = stat::Options { trust_ctime: true, check_stat: true, use_nsec: true, use_stdev: false };
    let Some(mtime) = found.modified().ok().and_then(|time| time.try_into().ok()) else { return false };
    let ctime = crate::os::changed(found).and_then(|time| time.try_into().ok()).unwrap_or(entry.stat.ctime);
    // Git keeps the low 32 bits of a size.
    let now = Stat { mtime, ctime, size: found.len() as u32, ..entry.stat };
    now.matches(&entry.stat, options) && !entry.stat.is_racy(index.timestamp(), options)
}

pub fn read_tree(repository: &gix::Repository, id: ObjectId) -> Option<Tree> {
    let tree = repository.find_tree(id).ok()?;
    let entries = tree.decode().ok()?.entries;
    Some(
        entries.iter().map(|entry| (entry.filename.to_owned(), (entry.oid.to_owned(), entry.mode.is_tree()))).collect(),
    )
}

pub fn split(inner: &BStr) -> (&BStr, &BStr) {
    let (folder, name) = inner.rsplit_once_str("/").unwrap_or((b"", inner));
    (folder.as_bstr(), name.as_bstr())
}
