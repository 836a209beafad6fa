use super::decisions::HostDisk;
use crate::model::files::work::{Findings, Listing, Search, Status, Work};
use crate::types::imported::work;

impl Work for HostDisk {
    fn status_of(&self, path: &str) -> Option<Status> {
        work::status_of(path)
    }

    fn survey(&self, search: &Search) -> Option<Findings> {
        work::survey(search)
    }

    fn list_folder(&self, folder: &str, glob: &str) -> Option<Listing> {
        work::list_folder(folder, glob)
    }

    fn current_branch(&self, folder: &str) -> Option<String> {
        work::current_branch(folder)
    }

    fn is_same_project(&self, one: &str, other: &str) -> Option<bool> {
        work::is_same_project(one, other)
    }

    fn lone_commits(&self, folder: &str, branch: &str, target: Option<&str>, doomed: &[String]) -> Option<u32> {
        work::lone_commits(folder, branch, target, doomed)
    }

    fn lone_stashed_files(&self, folder: &str, place: Option<u32>) -> Option<u32> {
        work::lone_stashed_files(folder, place)
    }

    fn staged(&self, folder: &str) -> Option<Vec<String>> {
        work::staged(folder)
    }

    fn added_lines(&self, path: &str, is_staged: bool) -> Option<String> {
        work::added_lines(path, is_staged)
    }
}
