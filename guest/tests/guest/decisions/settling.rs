//! What the end of a call teaches, clears and logs.

use doberman_guest::engine::settle::Exposure::{Shown, Withheld};
use doberman_guest::engine::settle::Standing::{Approved, Asked, Passed, Refused, Softened};
use doberman_guest::engine::settle::{Ending, Pending, settle};

use crate::scene::Scene;

#[test]
fn only_an_allowed_call_that_ends_cleanly_teaches() {
    let scene = Scene::new("");
    for (standing, failed, exposure, teaches, clears, logged) in [
        (Passed, false, None, true, false, Some("executed")),
        (Passed, true, None, false, false, Some("error")),
        (Passed, false, Some(Shown), false, false, Some("executed")),
        (Passed, true, Some(Withheld), false, false, Some("blocked")),
        (Asked, false, None, true, true, Some("soft_confirm")),
        (Asked, true, None, false, true, Some("error")),
        (Approved, false, None, true, true, None),
        (Softened, false, None, false, false, None),
        (Refused, false, None, false, false, Some("executed")),
    ] {
        let ending = Ending { standing, failed, exposure };
        let found = settle(scene.pending(&scene.call("make")), ending).unwrap();
        let result = found.outcome.as_ref().map(|outcome| outcome.auth_result.as_str());
        assert_eq!((found.lesson.is_some(), found.clears, result), (teaches, clears, logged), "{ending:?}");
    }
    let never_ran = Ending { standing: Refused, failed: true, exposure: None };
    assert!(settle(scene.pending(&scene.call("make")), never_ran).is_none());
}

#[test]
fn a_call_whose_analysis_is_lost_teaches_nothing_and_taints() {
    let lost = Pending::read(&[]);
    assert!(lost.shows_outside_text);
    assert!(settle(lost, Ending { standing: Passed, failed: false, exposure: None }).unwrap().lesson.is_none());
}
