#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, symlink};

use super::*;
use crate::base::error::describe;
use crate::os::entries::{remove_all, set_mode};

const MIB: usize = 1 << 20;

/// Each entry's type and mode, and its bytes or its target.
type Tree = BTreeMap<PathBuf, (u32, Vec<u8>)>;

struct Scene {
    base: tempfile::TempDir,
    project: PathBuf,
    vault: PathBuf,
    limits: Limits,
}

impl Scene {
    fn new() -> Self {
        let base = tempfile::tempdir_in(std::env::temp_dir().canonicalize().unwrap()).unwrap();
        let (project, vault) = (base.path().join("project"), base.path().join("user/kept"));
        fs::create_dir(&project).unwrap();
        Self { base, project, vault, limits: Limits::USUAL }
    }

    fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn keep_days_ago(&self, days: u64, id: &str, names: &[&str]) -> Result<Kept, Unkept> {
        let (root, worktree) = (self.project.clone(), self.project.clone());
        let origin = Origin { kept_at: Stamp::now().days_before(days), root, worktree, replaced_by: None };
        let paths: Vec<PathBuf> = names.iter().map(|name| self.project.join(name)).collect();
        keep_in(&self.vault, self.limits, id, origin, &paths)
    }

    fn keep(&self, id: &str, names: &[&str]) -> Kept {
        self.keep_days_ago(0, id, names).unwrap()
    }

    fn restore(&self, id: &str, to: Option<&Path>) -> Result<Option<String>> {
        Restoration::plan_in(&self.vault, id, to)?.run()
    }

    fn ids(&self) -> Vec<String> {
        let mut ids: Vec<String> = manifest::origins(&self.vault).unwrap().into_iter().map(|(id, _)| id).collect();
        ids.sort();
        ids
    }

    fn pieces(&self) -> Vec<PathBuf> {
        fs::read_dir(self.vault.join("pieces")).into_iter().flatten().map(|piece| piece.unwrap().path()).collect()
    }

    #[track_caller]
    fn assert_refused(&self, id: &str, cause: &str) {
        let before = tree(&self.project);
        let said = describe(&self.restore(id, None).unwrap_err());
        assert!(said.contains("nothing was restored") && said.contains(cause), "{said}");
        assert!(tree(&self.project) == before);
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        remove_all(self.base.path()).unwrap();
    }
}

fn tree(top: &Path) -> Tree {
    let read = |entry: walkdir::DirEntry| {
        let (path, found) = (entry.path(), entry.path().symlink_metadata().unwrap());
        let bytes = match fs::read_link(path) {
            Ok(target) => target.as_os_str().as_bytes().to_vec(),
            Err(_) if found.is_file() => fs::read(path).unwrap(),
            Err(_) => Vec::new(),
        };
        (path.strip_prefix(top).unwrap().to_owned(), (found.mode(), bytes))
    };
    walkdir::WalkDir::new(top).into_iter().skip(1).map(|entry| read(entry.unwrap())).collect()
}

fn noise(seed: &str, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    blake3::Hasher::new().update(seed.as_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}

fn make_pipe(path: &Path) {
    assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
}

#[test]
fn a_tree_comes_back_with_its_bytes_modes_links_and_names() {
    let scene = Scene::new();
    let top = scene.project.join("private/work");
    let mut names = vec![OsStr::new("a\nb \"c\" %41\\"), OsStr::new("-rf"), OsStr::new("é")];
    // Other systems refuse such names.
    names.extend(cfg!(target_os = "linux").then(|| OsStr::from_bytes(b"\xff\xfe")));
    for name in names {
        scene.write(top.join(name), name.as_bytes());
        symlink(name, top.join(name).with_added_extension("link")).unwrap();
    }
    scene.write(top.join("n".repeat(255)), "");
    scene.write(top.join("large"), noise("large", 2 * MIB + 1));
    set_mode(&scene.write(top.join("locked/run"), b"\0\r\n"), 0o4511).unwrap();
    fs::create_dir(top.join("empty")).unwrap();
    symlink("/", top.join("out")).unwrap();
    symlink("nowhere", top.join("dangling")).unwrap();
    for (folder, mode) in [("locked", 0o555), ("empty", 0o1777), ("..", 0o750)] {
        set_mode(&top.join(folder), mode).unwrap();
    }
    let before = tree(&scene.project);

    scene.keep("a", &["private/work", "private/work/large", "private/../private/work/empty"]);
    remove_all(&scene.project.join("private")).unwrap();
    assert_eq!(scene.restore("a", None).unwrap(), None);
    assert!(tree(&scene.project) == before);
    assert_eq!(scene.restore("a", None).unwrap(), None);

    let elsewhere = scene.base.path().join("new/folder");
    scene.restore("a", Some(&elsewhere)).unwrap();
    assert!(tree(&elsewhere) == before);
    assert!(tree(&scene.base.path().join("user")).values().all(|(mode, _)| mode & 0o077 == 0));
}

#[test]
fn newer_content_is_kept_whatever_it_has_become() {
    let scene = Scene::new();
    let secret = scene.write("../outside", "untouched");
    let [edited, folder, link, mode] = ["edited", "folder", "link", "mode"].map(|name| scene.write(name, "old"));
    scene.write("was-folder/inner", "old");
    let old = tree(&scene.project);
    scene.keep("a", &["edited", "folder", "link", "mode", "was-folder"]);

    fs::write(edited, "new").unwrap();
    [&folder, &link, &scene.project.join("was-folder")].into_iter().for_each(|path| remove_all(path).unwrap());
    scene.write("folder/inner", "new");
    symlink(&secret, link).unwrap();
    symlink(scene.base.path(), scene.project.join("was-folder")).unwrap();
    set_mode(&mode, 0o700).unwrap();
    let new = tree(&scene.project);

    let newer = scene.restore("a", None).unwrap().unwrap();
    assert_eq!(tree(&scene.project), old);
    assert_eq!(fs::read(secret).unwrap(), b"untouched");
    assert!(!scene.base.path().join("inner").exists());
    scene.restore(&newer, None).unwrap();
    assert_eq!(tree(&scene.project), new);
}

#[test]
fn a_folder_that_is_there_gets_its_mode_back_and_keeps_its_new_files() {
    let scene = Scene::new();
    let old = scene.write("work/old", "old");
    set_mode(old.parent().unwrap(), 0o700).unwrap();
    scene.keep("a", &["work"]);
    remove_all(old.parent().unwrap()).unwrap();
    set_mode(scene.write("work/new", "new").parent().unwrap(), 0o755).unwrap();
    scene.restore("a", None).unwrap();
    let found = tree(&scene.project);
    assert_eq!((found.len(), found[Path::new("work")].0 & 0o777), (3, 0o700));
}

#[test]
fn nothing_is_restored_unless_all_can_be() {
    let scene = Scene::new();
    let [first, _, last] = ["a", "m/inner", "z"].map(|name| scene.write(name, name));
    scene.keep("a", &["a", "m/inner", "z"]);
    fs::remove_file(first).unwrap();
    fs::write(last, "newer").unwrap();
    let middle = scene.project.join("m");
    remove_all(&middle).unwrap();

    symlink(scene.base.path(), &middle).unwrap();
    scene.assert_refused("a", "a symlink, where a folder was");
    fs::remove_file(&middle).unwrap();
    make_pipe(&middle);
    scene.assert_refused("a", "a pipe");
    fs::remove_file(&middle).unwrap();

    // It is swapped in last, so the others have to go back.
    let mut planned = Restoration::plan_in(&scene.vault, "a", None).unwrap();
    scene.write("a", "a rival's");
    let before = tree(&scene.project);
    assert!(describe(&planned.run().unwrap_err()).contains("nothing was restored"));
    assert_eq!(tree(&scene.project), before);
    drop(planned);

    fs::write(scene.vault.join("pieces").join(vault::name_of(b"z")), "y").unwrap();
    scene.assert_refused("a", "its copy is damaged");
}

#[test]
fn what_is_too_large_to_keep_is_not_replaced() {
    let scene = Scene::new();
    let file = scene.write("file", "old");
    scene.keep("a", &["file"]);
    fs::File::create(&file).unwrap().set_len(Limits::USUAL.bytes + 1).unwrap();
    assert!(describe(&scene.restore("a", None).unwrap_err()).contains("could not be kept: it is too large"));
    assert_eq!((file.metadata().unwrap().len(), fs::read_dir(&scene.project).unwrap().count()), ((256 << 20) + 1, 1));
}

#[test]
fn files_outside_the_worktree_stay_below_the_folder_that_is_named() {
    let scene = Scene::new();
    scene.write("same", "inside");
    scene.write("../same", "outside");
    scene.keep("a", &["same", "../same"]);
    let to = scene.base.path().join("to");
    scene.restore("a", Some(&to)).unwrap();
    assert_eq!(["project/same", "same"].map(|name| fs::read_to_string(to.join(name)).unwrap()), ["inside", "outside"]);
    for own in [scene.project.join(".doberman/x"), scene.vault.clone()] {
        assert!(describe(&scene.restore("a", Some(&own)).unwrap_err()).contains("--to must lead outside"));
    }
}

#[test]
fn what_holds_nothing_to_lose_is_skipped() {
    let scene = Scene::new();
    make_pipe(&scene.project.join("pipe"));
    scene.write("file", "");
    scene.write("../user/fingerprint.key", "key");
    let nothing = ["pipe", "missing", "file/below", "/dev/zero", "../user", "../user/fingerprint.key"];
    assert!(scene.keep("a", &nothing).manifest.is_none());
    assert!(!scene.vault.exists());
    scene.keep("b", &[".."]);
    let copy = Copy::read(&scene.vault.join("actions/b")).unwrap();
    assert_eq!(copy.entries.last().unwrap().path, scene.project.join("file"));
    assert_eq!(copy.entries.len(), 3);
}

#[test]
fn too_many_bytes_or_entries_are_refused_before_any_is_copied() {
    let mut scene = Scene::new();
    (0..4).for_each(|number| drop(scene.write(format!("many/{number}"), "12345")));
    for (entries, bytes, fits) in [(4, 20, false), (5, 19, false), (5, 20, true)] {
        scene.limits = Limits { entries, bytes, ..Limits::USUAL };
        assert_eq!(!matches!(scene.keep_days_ago(0, "a", &["many"]), Err(Unkept::TooLarge)), fits);
        assert_eq!(scene.vault.exists(), fits);
    }
}

#[test]
fn equal_content_is_stored_once_and_a_damaged_piece_is_not_shared() {
    let mut scene = Scene::new();
    scene.limits.cap = 3 * MIB as u64;
    let mut bytes = noise("log", 2 * MIB);
    for number in 0..50 {
        bytes.push(b'\n');
        scene.write("log", &bytes);
        scene.keep(&number.to_string(), &["log"]);
    }
    assert_eq!((scene.ids().len(), scene.pieces().len()), (50, 52));

    scene.pieces().iter().for_each(|piece| fs::write(piece, "").unwrap());
    scene.keep("a", &["log"]);
    let file = scene.write("log", "");
    scene.restore("a", None).unwrap();
    assert!(fs::read(file).unwrap() == bytes);
}

#[test]
fn the_cap_evicts_the_oldest_and_never_one_of_the_last_day() {
    let mut scene = Scene::new();
    scene.limits.cap = 7 * MIB as u64 / 2;
    let keep = |days, id: &str, mib| {
        scene.write("file", noise(id, mib * MIB));
        scene.keep_days_ago(days, id, &["file"]).map(drop)
    };
    for (days, id) in [(4, "a"), (3, "b"), (2, "c"), (0, "d")] {
        keep(days, id, 1).unwrap();
    }
    assert_eq!((scene.ids(), scene.pieces().len()), (["b", "c", "d"].map(String::from).into(), 3));
    keep(0, "e", 1).unwrap();
    assert!(matches!(keep(0, "f", 2), Err(Unkept::NoRoom)));
    assert_eq!((scene.ids(), scene.pieces().len()), (["d", "e"].map(String::from).into(), 2));
    keep(0, "f", 1).unwrap();
    for id in ["d", "e", "f"] {
        scene.restore(id, None).unwrap();
        assert!(fs::read(scene.project.join("file")).unwrap() == noise(id, MIB));
    }
}

#[test]
fn a_sweep_removes_what_has_expired_and_what_no_copy_needs() {
    let scene = Scene::new();
    for name in ["old", "shared", "young", "refused"] {
        scene.write(name, name);
    }
    scene.keep_days_ago(15, "a", &["old", "shared"]).unwrap();
    scene.keep_days_ago(13, "b", &["young", "shared"]).unwrap();
    scene.keep_days_ago(13, "c", &["refused"]).unwrap().discard();
    fs::write(scene.vault.join("actions/d"), "{").unwrap();
    Vault::open(&scene.vault, scene.limits, Stamp::now()).unwrap().expire_if_due().unwrap();
    assert_eq!((fs::read_dir(scene.vault.join("actions")).unwrap().count(), scene.pieces().len()), (1, 2));
    remove_all(&scene.project).unwrap();
    scene.restore("b", None).unwrap();
    assert_eq!(tree(&scene.project).len(), 2);
}

#[test]
fn two_hooks_of_one_call_leave_one_copy_under_the_logged_id() {
    let scene = Scene::new();
    scene.write("file", "first");
    scene.keep("a", &["file"]).file_under("a");
    scene.keep("b", &["file"]).file_under("a");
    scene.keep("c", &["file"]).file_under("d");
    scene.write("file", "second");
    scene.keep("e", &["file"]).file_under("a");
    assert_eq!(scene.ids(), ["a", "d", "e"]);
}

#[test]
fn a_manifest_that_would_write_astray_is_damaged() {
    let scene = Scene::new();
    symlink("..", scene.project.join("link")).unwrap();
    scene.write("other", "");
    scene.keep("a", &["link", "other"]);
    let path = scene.vault.join("actions/a");
    let text = fs::read_to_string(&path).unwrap();
    for astray in ["link/inner", "other/../../up", "before"] {
        fs::write(&path, text.replace("project/other", &format!("project/{astray}"))).unwrap();
        assert!(describe(&scene.restore("a", None).unwrap_err()).contains("it is damaged"), "{astray}");
    }
}
