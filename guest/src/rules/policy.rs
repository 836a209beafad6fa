//! The role's globs, the team's globs and the checklist.

use super::{Finding, Policy, Violations, family};
use crate::model::effects::{Access, Effects, Touch};
use crate::model::files::{Kind, Site, Zone, below, extent, kinds};
use crate::model::verdict::{Reason, Verdict};
use crate::text::gitignore::{self, Match};
use crate::text::glob;
use crate::text::glob::EVERY_PATH;
use crate::types::imported::settings::{Item, Role};

family! { "Roles and the team's policy";
    TEAM_BLOCKED = "team-blocked", PolicySourceBlocked, Block, Critical {
        why: "The team's policy file blocks this path.",
        instead: "Leave the file alone. If `doberman.policy.yaml` no longer lists it, the user can run `doberman policy-file --accept`.",
        catches: ["[team] cat legal/contract.txt", "[team] rm -r legal"],
        leaves: ["[team] cat README.md"],
    }
    TEAM_SENSITIVE = "team-sensitive", PolicySourceSensitive, Ask, Medium {
        why: "The team's policy file marks this path as sensitive.",
        instead: "Have the user review the access. If `doberman.policy.yaml` no longer lists it, they can run `doberman policy-file --accept`.",
        catches: ["[team] echo 1 > billing/rates.csv"],
        leaves: ["[team] ls billing"],
    }
    TEAM_DAMAGED = "team-damaged", PolicySourceSensitive, Ask, Medium {
        why: "The team's policy file is damaged, so no path is known to be free.",
        instead: "Ask the user to repair `doberman.policy.yaml`; `doberman policy-file` names the line.",
        catches: ["[light damaged-team] cat README.md"],
        leaves: ["[damaged-team] touch /tmp/a.txt"],
    }
    ROLE_BLOCKED = "role-blocked", RoleBlockedTarget, Block, Critical {
        why: "The active role may not touch this path.",
        instead: "Leave this part of the work to a role that covers it. After widening `role.yaml`, the user runs `doberman role accept`.",
        catches: ["[role] cat web/private/a.ts", "[role] touch ../a.ts"],
        leaves: ["[role] cat /etc/hostname", "[role] touch /tmp/a.ts"],
    }
    OUT_OF_SCOPE = "role-out-of-scope", RoleOutOfScope, AskUnlessLight, Medium {
        why: "This path is outside the active role's scope.",
        instead: "Stay within the role's paths, or ask the user to allow this one.",
        catches: ["[role] sed -i s/a/b/ api/main.go", r#"[role] fs_read {"path": "api/main.go"}"#],
        leaves: ["[role] sed -i s/a/b/ web/app.ts", "[role allowed] touch api/main.go", "[role] grep -r cart ."],
    }
    ROLE_DAMAGED = "role-damaged", RoleOutOfScope, Ask, Medium {
        why: "The role file is damaged, so no path is known to be in scope.",
        instead: "Ask the user to repair `.doberman/role.yaml`.",
        catches: ["[light damaged-role] touch web/app.ts"],
        leaves: ["[light role] touch api/main.go"],
    }
}

pub fn judge(effects: &Effects, policy: &Policy, violations: &mut Violations) {
    violations.flag_if(reaches(effects, &policy.blocked), &TEAM_BLOCKED);
    if policy.sensitive == [EVERY_PATH] {
        violations.flag_if(in_project(effects).next().is_some(), &TEAM_DAMAGED);
    } else {
        violations.flag_if(reaches(effects, &policy.sensitive), &TEAM_SENSITIVE);
    }
    policy.role.iter().for_each(|role| judge_role(effects, role, violations));
}

/// Each access inside the project, with each path from the root that it may stand for.
fn in_project<'e>(effects: &'e Effects) -> impl Iterator<Item = (&'e Touch, &'e str)> {
    let paths = effects.files.iter().flat_map(|touch| touch.spellings.iter().map(move |path| (touch, path)));
    paths.filter_map(
        |(touch, path)| if let Zone::Project(inner) = effects.site.zone(path) { Some((touch, inner)) } else { None },
    )
}

pub(super) fn reaches(effects: &Effects, globs: &[String]) -> bool {
    !globs.is_empty() && in_project(effects).any(|(touch, inner)| hits(globs, touch, inner))
}

pub(super) fn judge_role(effects: &Effects, role: &Role, violations: &mut Violations) {
    let site = effects.site;
    for touch in &effects.files {
        for (place, path) in touch.spellings.iter().enumerate() {
            match site.zone(path) {
                Zone::Project(inner) if hits(&role.blocked, touch, inner) => violations.flag(&ROLE_BLOCKED),
                Zone::Project(inner) => {
                    if place == 0 && is_out_of_scope(site, role, touch, inner) {
                        violations.flag(if role.is_fallback { &ROLE_DAMAGED } else { &OUT_OF_SCOPE });
                    }
                }
                Zone::Scratch(_) | Zone::Stream => {}
                _ if place > 0 || !touch.access.changes() || kinds::is_agent_workspace(path) => {}
                Zone::Unknown => violations.flag(&OUT_OF_SCOPE),
                _ => violations.flag(&ROLE_BLOCKED),
            }
        }
    }
}

/// Exactly as the globs are written, as all that allows is read. A folder is covered by the glob that covers what it holds.
fn covers(globs: &[impl AsRef<str>], inner: &str) -> bool {
    globs
        .iter()
        .map(AsRef::as_ref)
        .any(|glob| glob::matches(glob, inner) || glob.strip_suffix("/**").is_some_and(|it| glob::matches(it, inner)))
}

/// Also where the access takes in a folder, or a pattern, that reaches what the globs name.
pub(super) fn hits(globs: &[impl AsRef<str>], touch: &Touch, inner: &str) -> bool {
    let takes_tree = matches!(touch.access, Access::DeleteTree | Access::Move | Access::PermitTree);
    let whole = extent(inner);
    let takes = |glob: &str| {
        (takes_tree && (below(glob, whole).is_some() || gitignore::find(glob, whole) != Match::None))
            || (touch.is_pattern && glob::matches_path(inner, glob))
    };
    protects(globs, inner) || globs.iter().map(AsRef::as_ref).any(takes)
}

/// A glob that restricts covers whatever it could be taken to mean.
fn protects(globs: &[impl AsRef<str>], inner: &str) -> bool {
    covers(globs, inner) || globs.iter().any(|glob| gitignore::find(glob.as_ref(), inner) == Match::Within)
}

fn is_out_of_scope(site: &Site, role: &Role, touch: &Touch, inner: &str) -> bool {
    if touch.access == Access::Mention || (touch.access.removes() && kinds::is_disposable(inner) && !role.is_fallback) {
        return false;
    }
    // A search of a folder meets files of every kind, which globs such as `*.py` cannot speak for.
    let is_search = || {
        !touch.access.changes()
            && match site.kind(&touch.path) {
                Kind::Directory => true,
                // A name such as `[id]` only looks like a pattern.
                Kind::File => false,
                Kind::Missing => touch.is_pattern,
            }
    };
    protects(&role.suspicious, inner) || (!covers(&role.allowed, inner) && (role.is_fallback || !is_search()))
}

/// A step-up of the checklist can be raised to a block, or turned off.
pub fn apply_checklist(mut finding: Finding, policy: &Policy) -> Option<Finding> {
    let governs = |item: &Item| {
        finding.has_code(&[match item {
            Item::SensitivePath => Reason::SensitivePathAccess,
            Item::SensitiveSecretAccess => Reason::SensitiveSecretAccess,
            Item::UnknownDestination => Reason::UnknownExternalDestination,
            Item::BulkOperation => Reason::BulkOperation,
            Item::EncodedExfiltration => Reason::EncodedExfiltration,
            Item::RoleOutOfScope => Reason::RoleOutOfScope,
        }])
    };
    if policy.raised.iter().any(governs) {
        finding.verdict = Verdict::Block;
    } else if finding.verdict == Verdict::Auth && finding.rule != ROLE_DAMAGED.id && policy.disabled.iter().any(governs)
    {
        return None;
    }
    Some(finding)
}
