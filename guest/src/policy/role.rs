//! `.doberman/role.yaml`, and the built-in roles.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::yaml::{self, Fault, Node, Scalar};
use super::{Concern, File, Warning, warning};
use crate::bindings::imported::settings;
use crate::text::starts_with_any;

pub const FILE: &str = ".doberman/role.yaml";
const KEYS: &[&str] = &["role", "name", "description", "allowed", "suspicious", "blocked", "protected_branches"];
const FALLBACK: &str = "restricted";
const LISTS: [&str; 3] = ["allowed", "suspicious", "blocked"];
const CI: &str = ".github/workflows/** .gitlab-ci.yml jenkinsfile jenkinsfile.* .circleci/** azure-pipelines.yml \
                  azure-pipelines.yaml";

/// Name, allowed globs, suspicious globs, and whether [`CI`] follows those. The order of globs is hashed.
const BUILT_IN: [(&str, &str, &str, bool); 7] = [
    (
        "frontend",
        "frontend/** src/components/** src/pages/** src/styles/** public/** **/*.css **/*.scss",
        "backend/** backend/auth/** api/** server/** src/server/** infra/**",
        true,
    ),
    ("backend", "backend/** api/** server/** src/server/** migrations/**", "frontend/** infra/**", true),
    ("fullstack", "frontend/** backend/** api/** server/** src/** public/** migrations/**", "infra/**", true),
    ("devops", "infra/** deploy/** docker/** **/dockerfile **/*.tf", "backend/** frontend/** src/**", false),
    ("docs", "docs/** **/*.md **/*.mdx **/*.rst", "src/** backend/** backend/auth/** frontend/** infra/**", true),
    (
        "test",
        "tests/** test/** **/*_test.py **/*.test.ts **/*.spec.ts **/__tests__/**",
        "src/** backend/** backend/auth/** frontend/** infra/**",
        false,
    ),
    (
        "default",
        "*.py *.pyi *.ipynb *.js *.jsx *.ts *.tsx *.mjs *.cjs *.json *.jsonc *.yaml *.yml *.toml *.cfg *.ini *.md \
         *.mdx *.rst *.txt *.html *.css *.scss *.less *.go *.rs *.java *.kt *.rb *.php *.c *.h *.cpp *.hpp *.cs \
         *.swift *.sh *.ps1 *.sql *.lock dockerfile dockerfile.* makefile license license.* readme.* changelog.* \
         contributing.* .gitignore .gitattributes src/** lib/** app/** tests/** test/** docs/** scripts/** examples/**",
        "infra/** migrations/** .git/**",
        true,
    ),
];

/// It serialises as a snapshot's `role`, with keys in order.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Role {
    pub allowed: Vec<String>,
    pub blocked: Vec<String>,
    pub name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub protected_branches: Vec<String>,
    pub suspicious: Vec<String>,
}

impl Role {
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|&(name, ..)| name)
    }

    pub fn built_in(name: &str) -> Option<Self> {
        let &(_, allowed, suspicious, has_ci) = BUILT_IN.iter().find(|&&(known, ..)| known == name)?;
        Some(Self {
            name: name.to_owned(),
            allowed: allowed.split(' ').map(str::to_owned).collect(),
            suspicious: suspicious.split(' ').chain(CI.split(' ').filter(|_| has_ci)).map(str::to_owned).collect(),
            ..Self::default()
        })
    }

    pub fn fallback() -> Self {
        Self { name: FALLBACK.to_owned(), ..Self::default() }
    }

    /// Told by content, since a snapshot records nothing else.
    pub fn is_fallback(&self) -> bool {
        self.name == FALLBACK && self.allowed.is_empty() && self.suspicious.is_empty() && self.blocked.is_empty()
    }

    /// Nothing if there is no file, and the fallback if the file names no role.
    pub fn read(file: &File, warnings: &mut Vec<Warning>) -> Result<Option<Self>, Fault> {
        let Some(root) = yaml::parse(file)? else {
            return Ok(None);
        };
        root.warn_of_other_keys(FILE, KEYS, warnings);
        let text = |key| root.set(key).map(|node| node.text(key)).transpose();
        let role = if LISTS.iter().any(|key| root.get(key).is_some()) {
            let name = [text("role")?, text("name")?].into_iter().flatten().find(|name| !name.is_empty());
            let [allowed, suspicious, blocked] = LISTS.map(|key| match root.set(key) {
                Some(node) if node.is_list() => node.texts(key).map(clean_globs),
                Some(node) => node.text(key).map(|glob| clean_globs([glob])),
                None => Ok(Vec::new()),
            });
            let name = name.unwrap_or("custom").to_owned();
            Self { name, allowed: allowed?, suspicious: suspicious?, blocked: blocked?, ..Self::default() }
        } else {
            text("role")?.and_then(Self::built_in).unwrap_or_else(Self::fallback)
        };
        warn_of_idle_globs(FILE, [&role.allowed, &role.suspicious, &role.blocked].into_iter().flatten(), warnings);
        let protected_branches = root.set("protected_branches").map(branches).transpose()?.unwrap_or_default();
        Ok(Some(Self { protected_branches, ..role }))
    }

    /// The text of a file that chooses this built-in role.
    pub fn file_text(&self) -> String {
        let mut text = format!("role: {}\n", self.name);
        if !self.protected_branches.is_empty() {
            text.push_str("protected_branches:\n");
            text.extend(self.protected_branches.iter().map(|branch| format!("- {}\n", Scalar(branch))));
        }
        text
    }
}

impl From<Role> for settings::Role {
    fn from(role: Role) -> Self {
        let is_fallback = role.is_fallback();
        let Role { allowed, blocked, name, protected_branches, suspicious } = role;
        Self { name, allowed, suspicious, blocked, protected_branches, is_fallback }
    }
}

/// A glob that matches everything is dropped.
pub fn clean_globs<'a>(globs: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let cleaned = globs.into_iter().map(|glob| glob.trim().to_lowercase());
    cleaned.filter(|glob| !matches!(glob.as_str(), "" | "*" | "**" | "**/*" | "/**")).collect()
}

/// Globs are hashed as they are written, so one that was meant otherwise is pointed out rather than mended.
pub fn warn_of_idle_globs<'a>(file: &str, globs: impl IntoIterator<Item = &'a String>, warnings: &mut Vec<Warning>) {
    let flaw = |glob: &String| match glob {
        _ if glob.starts_with(['“', '”', '„', '‘', '’']) => Some("is in curly quotes; use straight ones"),
        _ if glob.contains('\\') => Some("holds a `\\`; separate folders with `/`"),
        _ if starts_with_any(glob, "/ ./ ../ ~/") => {
            Some("starts with `/`, `./`, `../` or `~/`; write it from the repository's root, as in `src/**`")
        }
        _ if glob.ends_with('/') => Some("ends in `/`; end it in `/**` to cover a folder"),
        _ => None,
    };
    let flaws: BTreeSet<&str> = globs.into_iter().filter_map(flaw).collect();
    warnings.extend(
        flaws.iter().map(|flaw| warning(Concern::Ignored, format!("a glob in {file} matches no file, as it {flaw}"))),
    );
}

fn branches(node: &Node) -> Result<Vec<String>, Fault> {
    let clean = |name: &str| {
        let name = name.trim().to_lowercase();
        name.strip_prefix("refs/heads/").unwrap_or(&name).to_owned()
    };
    let mut names: Vec<String> = node.texts("protected_branches")?.into_iter().map(clean).collect();
    if names.iter().any(String::is_empty) {
        return Err(node.expected("protected_branches", "a list of names that are not blank"));
    }
    names.sort();
    names.dedup();
    Ok(names)
}
