//! Redacted actions, waiting for the store's lock.

use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;

use anyhow::{Context, Result};
use tempfile::SpooledTempFile;

use crate::base::wit::traces::RoleRows;

/// Past this size, batches go to an unnamed temporary file.
const IN_MEMORY_BYTES: usize = 4 << 20;

pub struct Spool {
    /// Each batch's start and length, and the number of lines before it.
    index: Vec<(u64, usize, u64)>,
    file: SpooledTempFile,
    roles: Vec<String>,
    rows_by_role: HashMap<String, u64>,
}

impl Spool {
    pub fn push(&mut self, batch: &[u8], roles: Vec<RoleRows>, lines_before: u64) -> Result<()> {
        let start = self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(batch).context("could not write to the temporary folder")?;
        self.index.push((start, batch.len(), lines_before));
        for RoleRows { role, rows } in roles {
            let so_far = self.rows_by_role.entry(role).or_insert_with_key(|role| {
                self.roles.push(role.clone());
                0
            });
            *so_far += u64::from(rows);
        }
        Ok(())
    }

    /// In order of first appearance.
    pub fn roles(&self) -> &[String] {
        &self.roles
    }

    pub fn rows(&self) -> u64 {
        self.rows_by_role.values().sum()
    }

    pub fn rows_of(&self, role: &str) -> u64 {
        self.rows_by_role[role]
    }

    pub fn batches(&self) -> usize {
        self.index.len()
    }

    /// Visits each of these batches in order, with the number of lines before it.
    pub fn each_batch(
        &mut self,
        batches: Range<usize>,
        mut visit: impl FnMut(&Vec<u8>, u64) -> Result<()>,
    ) -> Result<()> {
        let mut batch = Vec::new();
        for &(start, length, lines_before) in &self.index[batches] {
            self.file.seek(SeekFrom::Start(start))?;
            batch.resize(length, 0);
            self.file.read_exact(&mut batch).context("could not read back from the temporary folder")?;
            visit(&batch, lines_before)?;
        }
        Ok(())
    }
}

impl Default for Spool {
    fn default() -> Self {
        Self {
            index: Vec::new(),
            file: SpooledTempFile::new(IN_MEMORY_BYTES),
            roles: Vec::new(),
            rows_by_role: HashMap::new(),
        }
    }
}
