//! Every kind of tampering, on every sealed table.

use std::fs;

use doberman::for_tests::decisions::{self, Outcome};
use doberman::for_tests::wit::seals::Entry;
use doberman::for_tests::{Chain, Head, Named, Sandbox};
use rusqlite::Connection;
use serde_json::{Map, Value};

use crate::policy_support::{YES, as_its_user};
use crate::support::{TestRepo, rows};

struct Sealed {
    chain: Chain,
    file: &'static str,
    table: &'static str,
    seals: &'static str,
}

const SEALED: [Sealed; 3] = [
    Sealed {
        chain: Chain::Timeline,
        file: ".doberman/policies.db",
        table: "policy_observations",
        seals: "timeline_seals",
    },
    Sealed { chain: Chain::Ledger, file: ".doberman/doberman.db", table: "policy_changes", seals: "ledger_seals" },
    Sealed { chain: Chain::Decisions, file: ".doberman/doberman.db", table: "decisions", seals: "decision_seals" },
];

/// Each runs on a table `$rows` of five rows and on its `$seals`, and must be told in these words.
const BY_SQL: [(&str, &str); 16] = [
    ("DELETE FROM $rows WHERE id = 1", "row 1 was deleted"),
    ("DELETE FROM $rows WHERE id IN (3, 4)", "rows 3 to 4 were deleted"),
    ("DELETE FROM $rows WHERE id = 5; UPDATE sqlite_sequence SET seq = 4 WHERE name = '$rows'", "row 5 was deleted"),
    ("DELETE FROM $rows WHERE id = 3; DELETE FROM $seals WHERE seq = 3", "link 4 follows link 2"),
    ("DELETE FROM $rows WHERE id = 1; DELETE FROM $seals WHERE seq = 1", "link 2 follows link 0"),
    ("DELETE FROM $seals WHERE seq = 3", "row 3 has no seal"),
    ("UPDATE $rows SET id = -id WHERE id IN (3, 4); UPDATE $rows SET id = 7 + id WHERE id < 0", "row 3 was changed"),
    (
        "UPDATE $seals SET seq = -seq WHERE seq IN (3, 4); UPDATE $seals SET seq = 7 + seq WHERE seq < 0",
        "link 3 does not follow",
    ),
    ("UPDATE $seals SET row_id = 7 - row_id WHERE seq IN (3, 4)", "link 3 does not follow"),
    (
        "CREATE TEMP TABLE t AS SELECT * FROM $rows WHERE id = 3; UPDATE t SET id = 0; INSERT INTO $rows SELECT * FROM t",
        "row 0 has no seal",
    ),
    (
        "DELETE FROM $rows WHERE id = 5; DELETE FROM $seals WHERE seq >= 5; UPDATE sqlite_sequence SET seq = 4 WHERE name = '$rows'",
        "which the anchor names, is gone",
    ),
    (
        "DELETE FROM $rows; DELETE FROM $seals; DELETE FROM sqlite_sequence WHERE name = '$rows'",
        "which the anchor names, is gone",
    ),
    ("DROP TABLE $seals", "which the anchor names, is gone"),
    ("UPDATE $seals SET kind = 'resealed' WHERE seq = 3", "link 3 does not follow"),
    ("UPDATE $seals SET note = '{},\"row\":{}' WHERE seq = 3", "link 3 does not follow"),
    ("UPDATE $seals SET digest = zeroblob(32), hash = 'text' WHERE seq = 3", "link 3 does not follow"),
];

/// Five rows in each table. Returns the files as they were after three.
fn make_history(repo: &TestRepo) -> [Vec<u8>; 3] {
    let mut older = None;
    for (index, line) in
        ["mode strict", "mode paranoid", "egress-velocity burst 5", "mode light", "role set docs"].iter().enumerate()
    {
        repo.answering(line, YES).ok();
        repo.decide();
        older = older.or((index == 2).then(|| SEALED.map(|sealed| fs::read(repo.root.join(sealed.file)).unwrap())));
    }
    let outcome = Outcome { auth_result: Some("denied"), human_confirmed: Some(false), ..Outcome::default() };
    let head = repo.log(|db, sandbox, anchor, _| decisions::set_outcome(db, sandbox, anchor, 2, outcome));
    decisions::anchor(&repo.repository(), &mut Sandbox::new(None).unwrap(), &head).unwrap();
    repo.assert_verifies();
    older.unwrap()
}

impl Sealed {
    fn open(&self, repo: &TestRepo) -> Connection {
        let db = Connection::open(repo.root.join(self.file)).unwrap();
        db.pragma_update(None, "foreign_keys", false).unwrap();
        db
    }

    fn run(&self, repo: &TestRepo, sql: &str) {
        self.open(repo).execute_batch(&sql.replace("$rows", self.table).replace("$seals", self.seals)).unwrap();
    }

    fn columns(&self, repo: &TestRepo) -> Vec<String> {
        let names =
            rows(&self.open(repo), &format!("SELECT name FROM pragma_table_info('{}') ORDER BY name", self.table));
        names.iter().map(|name| name[0].as_str().unwrap().to_owned()).collect()
    }

    /// Does all that someone without the key can: new links for the rows from `first` on, with correct hashes.
    fn forge_links(&self, repo: &TestRepo, first: i64, keeps_links: bool) {
        let (db, columns) = (self.open(repo), self.columns(repo));
        if !keeps_links {
            self.run(repo, &format!("DELETE FROM $seals WHERE seq >= {first}"));
        }
        let newest = format!("SELECT seq, hash FROM {} ORDER BY seq DESC", self.seals);
        let (seq, hash): (i64, Vec<u8>) = db.query_row(&newest, [], |row| row.try_into()).unwrap();
        let mut head = Head { seq: seq.unsigned_abs(), hash };
        for (id, row) in
            (first..).zip(rows(&db, &format!("SELECT {} FROM {} WHERE id >= {first}", columns.join(", "), self.table)))
        {
            let cells = columns.iter().cloned().zip(row.as_array().unwrap().iter().cloned());
            let row = Value::from(cells.filter(|(_, cell)| !cell.is_null()).collect::<Map<_, _>>()).to_string();
            let entry = Entry { kind: "sealed".to_owned(), row_id: Some(id), row: Some(row), note: None };
            let link = Sandbox::new(None).unwrap().extend(self.chain, &head, &[entry]).unwrap().remove(0);
            head = Head { seq: head.seq + 1, hash: link.hash };
            let insert = format!("INSERT INTO {} VALUES (?, 'sealed', ?, ?, NULL, ?, 'made up')", self.seals);
            db.execute(&insert, (head.seq.cast_signed(), id, link.digest, &head.hash)).unwrap();
        }
    }
}

/// The tampering is told, no writer heals it, and an auditor sees it in an export.
fn assert_caught(repo: &TestRepo, what: &str, place: &str, told: &str) {
    let verdict = repo.cli("policy-versions --verify");
    let is_told =
        verdict.stdout.lines().any(|line| line.starts_with(&format!("mismatch: {place}")) && line.contains(told));
    assert!(verdict.code == 1 && is_told, "{what} in {place}: {verdict}");
    repo.cli("egress-velocity fanout 3");
    repo.cli("audit export --out export.jsonl").ok();
    assert_eq!(repo.verdict()["status"], "mismatch", "{what} in {place}");
    assert_eq!(repo.cli("audit verify export.jsonl --json").json()["status"], "mismatch", "{what} in {place}");
}

#[test]
fn a_row_whose_id_is_no_whole_number_is_caught() {
    as_its_user(|repo| {
        make_history(repo);
        let rebuild = "CREATE TEMP TABLE t AS SELECT * FROM $rows; DROP TABLE $rows;
            CREATE TABLE $rows AS SELECT * FROM t UNION ALL SELECT * FROM t WHERE id = 3";
        SEALED[2].run(repo, rebuild);
        for id in ["3.5", "NULL", "'three'"] {
            SEALED[2].run(repo, &format!("UPDATE $rows SET id = {id} WHERE rowid = 6"));
            let verdict = repo.cli("policy-versions --verify");
            assert!(verdict.code == 1 && verdict.stdout.contains("doberman.db is damaged"), "{id}: {verdict}");
        }
    });
}

#[test]
fn every_edit_of_a_column_is_caught() {
    as_its_user(|repo| {
        make_history(repo);
        let clean = repo.files();
        for sealed in &SEALED {
            for column in sealed.columns(repo).iter().filter(|column| *column != "id") {
                sealed.run(repo, &format!("UPDATE $rows SET {column} = coalesce({column}, '') || '1' WHERE id = 2"));
                assert_caught(repo, column, sealed.chain.name(), "row 2");
                repo.restore(&clean);
            }
        }
    });
}

#[test]
fn every_deletion_reordering_and_cut_is_caught() {
    as_its_user(|repo| {
        make_history(repo);
        let clean = repo.files();
        for (sealed, (sql, told)) in SEALED.iter().flat_map(|sealed| BY_SQL.map(|case| (sealed, case))) {
            sealed.run(repo, sql);
            assert_caught(repo, sql, sealed.chain.name(), told);
            repo.restore(&clean);
        }
        for (sql, place, told) in [
            (
                "UPDATE policy_versions SET canonical = canonical || ' ' WHERE rowid = 2",
                "stored content",
                "no longer hashes",
            ),
            ("UPDATE policy_versions SET first_seen = '2020-01-01' WHERE rowid = 2", "timeline", "first_seen"),
            ("DELETE FROM policy_versions WHERE rowid = 2", "timeline", "row 2 names a version that is not stored"),
            ("INSERT INTO policy_versions VALUES ('pv1:0', '{}', '')", "versions", "no observation names it"),
            (
                "INSERT INTO $rows SELECT 6, ts, version, origin, NULL FROM $rows WHERE id = 1",
                "timeline",
                "row 6 was not sealed",
            ),
        ] {
            SEALED[0].run(repo, sql);
            assert_caught(repo, sql, place, told);
            repo.restore(&clean);
        }
    });
}

#[test]
fn a_chain_with_correct_hashes_is_caught_without_the_key() {
    as_its_user(|repo| {
        make_history(repo);
        let clean = repo.files();
        for sealed in &SEALED {
            sealed.run(repo, "UPDATE $rows SET ts = '2099-01-01T00:00:00+00:00' WHERE id = 4");
            sealed.forge_links(repo, 4, false);
            assert_caught(repo, "a rebuilt chain", sealed.chain.name(), "the anchor names");
            repo.restore(&clean);

            sealed.run(repo, "CREATE TEMP TABLE t AS SELECT * FROM $rows WHERE id = 4; UPDATE t SET id = 6; INSERT INTO $rows SELECT * FROM t");
            sealed.forge_links(repo, 6, true);
            assert_eq!(repo.verdict()["problems"].as_array().unwrap().len(), 1);
            assert_caught(repo, "an appended row", sealed.chain.name(), "not made under this user's key");
            repo.restore(&clean);
        }
    });
}

#[test]
fn every_replaced_database_is_caught() {
    as_its_user(|repo| {
        let (older, other) = (make_history(repo), TestRepo::from_python());
        other.cli("mode strict").ok();
        let clean = repo.files();
        for (sealed, older) in SEALED.iter().zip(older) {
            let path = repo.root.join(sealed.file);
            for (what, bytes) in [
                ("an older copy", Some(older)),
                ("another repository's", Some(fs::read(other.root.join(sealed.file)).unwrap())),
                ("an empty file", Some(Vec::new())),
                ("junk", Some(vec![7; 4096])),
                ("no file", None),
            ] {
                bytes.map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes)).unwrap();
                assert_caught(repo, what, sealed.chain.name(), "the anchor names");
                repo.restore(&clean);
            }
        }
    });
}
