use std::cell::RefCell;

use super::Engine;
use crate::audit::{self, Chain, Entry, Expectations, Head, Link, Report, Verifier};
use crate::types::exported::seals::{Guest, GuestVerifier};

impl Guest for Engine {
    type Verifier = RefCell<Verifier>;

    fn extend(chain: Chain, after: Head, entries: Vec<Entry>) -> Vec<Link> {
        audit::extend(chain, after, &entries)
    }
}

impl GuestVerifier for RefCell<Verifier> {
    fn new(expectations: Expectations) -> Self {
        Self::new(Verifier::new(expectations))
    }

    fn feed(&self, chunk: Vec<u8>) {
        self.borrow_mut().feed(&chunk);
    }

    fn finish(&self) -> Report {
        self.borrow_mut().finish()
    }
}
