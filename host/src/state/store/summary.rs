//! Totals over the decision log.

use anyhow::Result;
use rusqlite::Connection;

const TOP_PATH_CLASSES: u32 = 5;

/// Lists run by first appearance, from the newest decision backwards, where counts tie.
#[derive(Default)]
pub struct Summary {
    pub verdicts: Vec<(String, i64)>,
    pub top_path_classes: Vec<(String, i64)>,
    pub secrets_seen: i64,
}

impl Summary {
    pub fn read(db: &Connection) -> Result<Self> {
        let counted = |query: &str| -> Result<Vec<(String, i64)>> {
            Ok(db.prepare(query)?.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
        };
        Ok(Self {
            verdicts: counted("SELECT final_verdict, count(*) FROM decisions GROUP BY 1 ORDER BY max(id) DESC")?,
            top_path_classes: counted(&format!(
                "SELECT target_path_class, count(*) FROM decisions WHERE target_path_class != ''
                 GROUP BY 1 ORDER BY 2 DESC, max(id) DESC LIMIT {TOP_PATH_CLASSES}"
            ))?,
            secrets_seen: db.query_row(
                "SELECT count(*) FROM
                 (SELECT fingerprint FROM secret_fingerprints UNION SELECT fingerprint FROM session_secret_fingerprints)",
                [],
                |row| row.get(0),
            )?,
        })
    }

    pub fn decisions(&self) -> i64 {
        self.verdicts.iter().map(|(_, count)| count).sum()
    }
}
