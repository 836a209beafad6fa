//! Working out what has happened to a checkout whose databases are not known to be in place. It writes nothing.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

use super::seals::rows::Columns;
use super::seals::tail::{Tail, holds};
use super::seals::{Anchor, AnchorState, Chain};
use super::view::{Lineage, OWNER, Slot, View};
use super::{Database, Location, copy, project, store};
use crate::base::key::Key;
use crate::os::{self, small_file};

/// Lists run in the order of [`Database`].
#[derive(Clone)]
pub(super) struct Arrival {
    pub sources: [Source; 2],
    /// Whether the database may lack what the anchor knows of, through an ordinary event.
    pub is_restored: [bool; 2],
    /// The copy from which missing policy files come back.
    pub files: Option<PathBuf>,
    /// What to write into [`OWNER`], if the main databases are free.
    pub claim: Option<String>,
    pub is_unmigrated: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Source {
    /// It is where it belongs, or it is new.
    InPlace,
    Copy(PathBuf),
    /// Its locks may not reach this process, or its folder cannot be written.
    Foreign(PathBuf),
}

/// `found` is this view's own file.
pub(super) fn make(
    mut location: Location,
    key: Option<&Key>,
    mut anchor: Anchor,
    found: Option<Result<View, serde_json::Error>>,
) -> Location {
    let (folder, views) = (location.folder.clone(), View::all(&location.folder));
    let root = location.anchor_root.clone();
    let own = found.and_then(Result::ok).or_else(|| {
        let is_of_lost_key = |view: &&View| view.key_id == anchor.body.key_id && view.root == location.view.root;
        views.iter().find(is_of_lost_key).filter(|_| anchor.state == AnchorState::OtherKey).cloned()
    });
    // The same key under another path: the checkout was moved or copied, or is mounted twice.
    let earlier = views.iter().filter(|view| view.key_id == location.view.key_id).max_by_key(|view| view.turn);
    // Such an anchor vouches for other databases than this view will have.
    let is_remote = location.view.is_remote;
    let goes_its_own_way = |view: &View, left: &Anchor| view.turn < left.body.turn || view.is_remote || is_remote;
    if anchor.state == AnchorState::Missing {
        let left =
            earlier.map_or_else(|| anchor_left(&location, key), |view| Some(Anchor::at(Path::new(&view.root), key)));
        match left.filter(|left| left.state == AnchorState::Valid) {
            Some(left) if !left.body.is_on_copy && earlier.is_some_and(|view| goes_its_own_way(view, &left)) => {
                location.lent_pins = left.body.pins;
            }
            Some(left) => (location.anchor_root, anchor) = (PathBuf::from(&left.body.root), left),
            None => {}
        }
    }
    let has_moved = location.anchor_root != root;
    let seen = own.as_ref().or(earlier.filter(|_| has_moved)).map_or(0, |view| view.turn);
    let was_put_back = anchor.state == AnchorState::Valid && anchor.body.turn > seen;
    let copy = copy::folder(&location.anchor_root).ok();

    let known = own.as_ref().or(earlier).map(|view| &view.lineage).or(anchor.body.lineage.as_ref());
    let first_root = if anchor.state == AnchorState::Valid { &anchor.body.root } else { &location.view.root };
    let origin = known.map_or(first_root, |lineage| &lineage.origin).clone();
    // Views share their databases only if their locks are sure to be shared too.
    let sibling = own.as_ref().or(earlier.filter(|view| !view.is_remote && !location.view.is_remote));
    let (slot, claim) = match sibling {
        Some(view) => (view.lineage.slot, None),
        None => choose_slot(&location, key, &anchor),
    };
    let (turn, has_calls) = own.map_or((0, false), |view| (view.turn, view.has_calls));
    let parent = earlier.map_or(Slot::Main, |view| view.lineage.slot);
    location.view = View { lineage: Lineage { origin, slot }, turn, has_calls, ..location.view };

    let is_empty = Database::ALL.iter().all(|database| !folder.join(database.name(slot)).exists());
    let is_claimed = claim.is_none();
    let choice = Choice {
        location: &location,
        anchor: &anchor,
        copy: copy.as_deref(),
        parent,
        was_put_back,
        is_empty,
        is_claimed,
    };
    let [store, catalogue] = Database::ALL.map(|database| choice.source(database));
    // Back from the time in which the checkout was read-only, with nothing lost.
    let is_return = anchor.body.is_on_copy;
    location.arrival = Some(Arrival {
        is_restored: [store.1, catalogue.1].map(|is_restored| is_restored && !is_return),
        // What was loosened for one project must not pass to the next at its path. The floors still hold.
        files: copy.filter(|copy| (store.1 || catalogue.1) && !project::is_another(&root, copy)),
        sources: [store.0, catalogue.0],
        claim,
        is_unmigrated: false,
    });
    let is_old = match location.read(Database::Store) {
        Ok(Some(db)) => store::is_from_earlier_release(&db).unwrap_or(false),
        Ok(None) => views.is_empty(),
        Err(_) => false,
    };
    location.arrival.iter_mut().for_each(|arrival| arrival.is_unmigrated = is_old && anchor.body.turn == 0);
    if location.is_unmigrated() && location.lent_pins.is_empty() {
        location.lent_pins = last_role_as_pins(&location).unwrap_or_default();
    }
    location
}

/// Earlier releases gave the role no floor, but their newest version names it. One with no globs only stood in.
fn last_role_as_pins(location: &Location) -> Option<String> {
    let newest = "SELECT json_object('role', canonical -> '$.role'),
                         json_array_length(canonical, '$.role.allowed') + json_array_length(canonical, '$.role.blocked')
                  FROM policy_observations JOIN policy_versions USING (version) ORDER BY id DESC";
    let catalogue = location.read(Database::Catalogue).ok()??;
    let (pins, globs): (String, i64) = catalogue.query_row(newest, [], |row| row.try_into()).ok()?;
    (globs > 0).then_some(pins)
}

/// The anchor that a folder with no view had under its last path.
fn anchor_left(Location { folder, anchor_root, .. }: &Location, key: Option<&Key>) -> Option<Anchor> {
    let is_same_folder = |last: &Path| os::folder_identity(last) == os::folder_identity(anchor_root);
    if let Some(last) = copy::last_root(anchor_root).filter(|last| !is_same_folder(last)) {
        return Some(Anchor::at(&last, key));
    }
    // Release 0.1.1 left no views, but only one anchor can name the end of this timeline.
    let catalogue = store::peek(&folder.join(Database::Catalogue.name(Slot::Main))).ok()??;
    let end = Tail::read(&catalogue, Chain::Timeline).ok().filter(|tail| tail.head.seq > 0)?.head;
    Anchor::all(key)
        .find(|anchor| anchor.head(Chain::Timeline).as_ref() == Some(&end) && !Path::new(&anchor.body.root).exists())
}

fn choose_slot(location: &Location, key: Option<&Key>, anchor: &Anchor) -> (Slot, Option<String>) {
    let View { key_id, root, is_remote, .. } = &location.view;
    let family = match key {
        Some(key) if *is_remote => key.mac("view", root.as_bytes()),
        _ => key_id.clone(),
    };
    let other = Slot::Other(family.get(..8).and_then(|digits| u32::from_str_radix(digits, 16).ok()).unwrap_or(0));
    let main = |database: Database| store::peek(&location.folder.join(database.name(Slot::Main))).ok().flatten();
    let is_own = |database: Database| {
        let db = main(database);
        let mut tails = database.chains().iter().filter_map(|&chain| Tail::read(db.as_ref()?, chain).ok());
        tails.all(|tail| tail.head.seq == 0 || tail.is_made_by(anchor))
    };
    // Release 0.1 named no owner, so only the links tell whose they are. A later store with none was copied here.
    let is_free = || {
        main(Database::Store).is_some_and(|db| store::is_from_earlier_release(&db).is_ok_and(|is_old| !is_old))
            || Database::ALL.into_iter().all(is_own)
    };
    let may_claim = || {
        let was_elsewhere = anchor.body.lineage.as_ref().is_some_and(|lineage| lineage.slot != Slot::Main);
        let is_visitor = Key::path().is_ok_and(|key| os::is_visiting_with_sudo(Path::new(root), &key));
        let has_been_here = anchor.state != AnchorState::Missing;
        !was_elsewhere && !is_visitor && (has_been_here || is_free())
    };
    match small_file::read_text(location.folder.join(OWNER)) {
        Ok(owner) if owner == family => (Slot::Main, None),
        Err(_) if may_claim() => (Slot::Main, Some(family)),
        _ => (other, None),
    }
}

struct Choice<'a> {
    location: &'a Location,
    anchor: &'a Anchor,
    copy: Option<&'a Path>,
    /// The databases that a view with none starts from.
    parent: Slot,
    /// The folder lags behind the anchor.
    was_put_back: bool,
    /// It has neither of this view's databases.
    is_empty: bool,
    is_claimed: bool,
}

impl Choice<'_> {
    /// Where a database comes from, and whether that is a restoration. Only a history that the true one goes on
    /// from is restored, so any other stays a mismatch.
    fn source(&self, database: Database) -> (Source, bool) {
        let &Self { was_put_back, is_empty, .. } = self;
        let Location { folder, stand_in, view, .. } = self.location;
        let own_path = folder.join(database.name(view.lineage.slot));
        let own = if stand_in.is_some() { Source::Foreign(own_path.clone()) } else { Source::InPlace };
        let copy_path = self.copy.map(|copy| database.in_copy(copy)).filter(|path| path.is_file());
        let copy = copy_path.as_ref().and_then(|path| store::open_for_reading(path).ok()?);
        let from_copy = |path| (if stand_in.is_some() { Source::InPlace } else { Source::Copy(path) }, true);
        let is_anchored = |db: Option<&Connection>| {
            let heads = database.chains().iter().filter_map(|&chain| Some((chain, self.anchor.head(chain)?)));
            heads.into_iter().all(|(chain, head)| head.seq == 0 || db.is_some_and(|db| holds(db, chain, &head)))
        };

        if fs::symlink_metadata(&own_path).is_ok() {
            let open = if stand_in.is_some() || !self.is_claimed { store::peek } else { store::open_for_reading };
            let Some(db) = was_put_back.then(|| open(&own_path).ok()?).flatten() else {
                return (own, false);
            };
            return match copy_path.zip(copy) {
                // Replacing it would wipe out the evidence.
                Some((_, copy)) if was_altered(&db, &copy, database).unwrap_or(true) => (own, false),
                Some((path, copy)) if continues(&copy, &db, database) => from_copy(path),
                Some((_, copy)) => (own, continues(&db, &copy, database) && !is_anchored(Some(&db))),
                None => (own, false),
            };
        }
        let parent = folder.join(database.name(self.parent));
        let can_fork = store::peek(&parent).is_ok_and(|db| db.is_some() && is_anchored(db.as_ref()));
        match copy_path {
            Some(path) if was_put_back || (is_empty && !can_fork) => from_copy(path),
            _ if can_fork => (Source::Foreign(parent), false),
            _ => (Source::InPlace, (was_put_back || is_empty) && !is_anchored(None)),
        }
    }
}

/// Whether `later` holds every link of `earlier`.
fn continues(later: &Connection, earlier: &Connection, database: Database) -> bool {
    database.chains().iter().all(|&chain| {
        Tail::read(earlier, chain).is_ok_and(|tail| tail.head.seq == 0 || holds(later, chain, &tail.head))
    })
}

/// Whether a row that both have sealed is gone from `own`, or is not as the copy has it.
fn was_altered(own: &Connection, copy: &Connection, database: Database) -> Result<bool> {
    // One that goes on from the copy is kept in any case, and may have pruned since.
    if !continues(copy, own, database) {
        return Ok(false);
    }
    for &chain in database.chains() {
        let select = |which| format!("SELECT id, * FROM {} WHERE id {which} ?", chain.table());
        let (mut copied, mut found) = (copy.prepare(&select("<="))?, own.prepare(&select("="))?);
        let [in_copy, in_own] = [&copied, &found].map(|query| Columns::of(chain, query, 1).0);
        let mut rows = copied.query([Tail::read(own, chain)?.last_row])?;
        while let Some(row) = rows.next()? {
            let id: i64 = row.get(0)?;
            if found.query_row([id], |row| Ok(in_own.json(row))).optional()?.flatten() != in_copy.json(row) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
