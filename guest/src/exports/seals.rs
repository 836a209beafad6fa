use std::cell::RefCell;

use super::Engine;
use crate::audit::{self, Chain, Entry, Expectations, Head, Link, Query, Question, Reply, Report, Verifier};
use crate::engine::audited;
use crate::types::exported::seals::{self, Guest, GuestQuery, GuestVerifier};

const FINISHED: &str = "nothing is called after `finish`";

impl Guest for Engine {
    type Verifier = RefCell<Option<Verifier>>;
    type Query = RefCell<Option<Query>>;

    fn extend(chain: Chain, after: Head, entries: Vec<Entry>) -> Vec<Link> {
        audit::extend(chain, after, &entries)
    }

    fn check_links(lines: Vec<u8>) -> Vec<bool> {
        audit::check_links(&lines)
    }

    fn exported_at(start: Vec<u8>) -> Option<i64> {
        audit::exported_at(&start)
    }
}

impl GuestVerifier for RefCell<Option<Verifier>> {
    fn new(engine: String, expectations: Expectations) -> Self {
        Self::new(Some(Verifier::new(audited::engine(engine), expectations)))
    }

    fn feed(&self, chunk: Vec<u8>, checked: Vec<bool>) {
        self.borrow_mut().as_mut().expect(FINISHED).feed(&chunk, &checked, &mut ());
    }

    fn finish(&self) -> Report {
        self.take().expect(FINISHED).finish().0
    }
}

impl GuestQuery for RefCell<Option<Query>> {
    fn ask(engine: String, question: Question) -> Result<seals::Query, String> {
        Ok(seals::Query::new(Self::new(Some(Query::new(audited::engine(engine), question)?))))
    }

    fn begin(&self, name: String) {
        self.borrow_mut().as_mut().expect(FINISHED).begin(name);
    }

    fn feed(&self, chunk: Vec<u8>, checked: Vec<bool>) {
        self.borrow_mut().as_mut().expect(FINISHED).feed(&chunk, &checked);
    }

    fn finish(&self) -> Result<Reply, String> {
        self.take().expect(FINISHED).finish()
    }
}
