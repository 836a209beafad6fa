use super::decisions::HostDisk;
use crate::model::script::{Head, ScriptFiles};
use crate::types::imported::scripts;

impl ScriptFiles for HostDisk {
    fn read(&self, path: &str, limit: u32) -> Option<Head> {
        scripts::read(path, limit)
    }

    fn latest(&self, folders: &[String], endings: &[String]) -> Vec<String> {
        scripts::latest(folders, endings)
    }
}
