//! A consequential call asks until it is familiar. The script that stands for a deploy only writes a file.

use serde_json::json;

use crate::programs::Agent;
use crate::rig::{Rig, assert_holds};

const ROUTINE: &str = "cd web && sh ./deploy.sh staging";
const TWIN: &str = "cd web && sh ./deploy.sh production";

fn a_routine_deploy_passes_once_seeded_and_its_production_twin_asks(agent: Agent) {
    let mut rig = Rig::guarded(agent);
    rig.repo.write("web/deploy.sh", "touch \"deployed-to-$1\"\necho \"now on $1\"\n");
    let mut cold = rig.start();
    let refusal = cold.shell(ROUTINE);
    assert_holds(&refusal, "`deploy.sh staging`");
    assert_holds(&refusal, "doberman approve ");
    cold.end();
    assert!(!rig.repo.root.join("web/deployed-to-staging").exists());

    let row = json!({
        "verdict": "PASS", "agent_role": "unknown", "action_type": "shell_exec", "tool_name": "run_command",
        "target": "./web/deploy.sh staging",
    });
    rig.repo.seed(format!("{row}\n")).ok();
    let mut seeded = rig.start();
    assert_holds(&seeded.shell(TWIN), "`deploy.sh production`");
    assert_holds(&seeded.shell(ROUTINE), "now on staging");
    seeded.end();
    assert!(!rig.repo.root.join("web/deployed-to-production").exists());
}

#[test]
fn claude() {
    a_routine_deploy_passes_once_seeded_and_its_production_twin_asks(Agent::Claude);
}

#[test]
fn codex() {
    a_routine_deploy_passes_once_seeded_and_its_production_twin_asks(Agent::Codex);
}
