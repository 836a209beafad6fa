//! The machine itself: disks, processes, services and accounts.

use super::family;

family! { "The machine";
    FORK_BOMB = "fork-bomb", DestructiveCommand, Block, Critical {
        why: "This starts copies of itself until the machine stops.",
        instead: "Start a fixed number of jobs.",
        catches: [":(){ :|:& };:"],
        leaves: ["build() { make; }; build | tee log.txt"],
    }
}
