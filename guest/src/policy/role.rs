//! `.doberman/role.yaml`, and the built-in roles.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::globs::{self, Purpose};
use super::yaml::{self, Fault, Node, Scalar};
use super::{File, Warning};
use crate::types::imported::settings;

pub const FILE: &str = ".doberman/role.yaml";
const KEYS: &[&str] = &["role", "name", "description", "allowed", "suspicious", "blocked", "protected_branches"];
const FALLBACK: &str = "restricted";
const LISTS: [&str; 3] = ["allowed", "suspicious", "blocked"];
#[rustfmt::skip]
const CI: &[&str] = &[
    ".github/workflows/**", ".gitlab-ci.yml", "jenkinsfile", "jenkinsfile.*", ".circleci/**", "azure-pipelines.yml",
    "azure-pipelines.yaml",
];

#[rustfmt::skip]
const SOURCE_GLOBS: &[&str] = &[
    "*.py", "*.pyi", "*.ipynb", "*.js", "*.jsx", "*.ts", "*.tsx", "*.mjs", "*.cjs", "*.json", "*.jsonc", "*.yaml",
    "*.yml", "*.toml", "*.cfg", "*.ini", "*.md", "*.mdx", "*.rst", "*.txt", "*.html", "*.css", "*.scss", "*.less",
    "*.go", "*.rs", "*.java", "*.kt", "*.rb", "*.php", "*.c", "*.h", "*.cpp", "*.hpp", "*.cs", "*.swift", "*.sh",
    "*.ps1", "*.sql", "*.lock", "dockerfile", "dockerfile.*", "makefile", "license", "license.*", "readme.*",
    "changelog.*", "contributing.*", ".gitignore", ".gitattributes", "src/**", "lib/**", "app/**", "tests/**",
    "test/**", "docs/**", "scripts/**", "examples/**",
];

/// Name, allowed globs, suspicious globs, and whether [`CI`] follows those. The order of globs is hashed.
const BUILT_IN: [(&str, &[&str], &[&str], bool); 7] = [
    (
        "frontend",
        &["frontend/**", "src/components/**", "src/pages/**", "src/styles/**", "public/**", "**/*.css", "**/*.scss"],
        &["backend/**", "backend/auth/**", "api/**", "server/**", "src/server/**", "infra/**"],
        true,
    ),
    (
        "backend",
        &["backend/**", "api/**", "server/**", "src/server/**", "migrations/**"],
        &["frontend/**", "infra/**"],
        true,
    ),
    (
        "fullstack",
        &["frontend/**", "backend/**", "api/**", "server/**", "src/**", "public/**", "migrations/**"],
        &["infra/**"],
        true,
    ),
    (
        "devops",
        &["infra/**", "deploy/**", "docker/**", "**/dockerfile", "**/*.tf"],
        &["backend/**", "frontend/**", "src/**"],
        false,
    ),
    (
        "docs",
        &["docs/**", "**/*.md", "**/*.mdx", "**/*.rst"],
        &["src/**", "backend/**", "backend/auth/**", "frontend/**", "infra/**"],
        true,
    ),
    (
        "test",
        &["tests/**", "test/**", "**/*_test.py", "**/*.test.ts", "**/*.spec.ts", "**/__tests__/**"],
        &["src/**", "backend/**", "backend/auth/**", "frontend/**", "infra/**"],
        false,
    ),
    ("default", SOURCE_GLOBS, &["infra/**", "migrations/**", ".git/**"], true),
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
            allowed: allowed.iter().copied().map(str::to_owned).collect(),
            suspicious: suspicious.iter().chain(CI.iter().filter(|_| has_ci)).copied().map(str::to_owned).collect(),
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
            let [allowed, suspicious, blocked] = LISTS.map(|key| read_list(FILE, &root, key, warnings));
            let name = name.unwrap_or("custom").to_owned();
            Self { name, allowed: allowed?, suspicious: suspicious?, blocked: blocked?, ..Self::default() }
        } else {
            text("role")?.and_then(Self::built_in).unwrap_or_else(Self::fallback)
        };
        let protected_branches = root.set("protected_branches").map(branches).transpose()?.unwrap_or_default();
        Ok(Some(Self { protected_branches, ..role }))
    }

    /// A test of whether this role allows all that a glob would: by the same glob, or by a whole folder above it.
    pub fn allows(&self) -> impl Fn(&str) -> bool {
        let globs: BTreeSet<&str> = self.allowed.iter().map(String::as_str).collect();
        let folders: BTreeSet<&str> =
            globs.iter().filter_map(|glob| glob.strip_suffix("/**")).filter(|folder| !folder.contains('[')).collect();
        move |glob| globs.contains(glob) || glob.match_indices('/').any(|(end, _)| folders.contains(&glob[..end]))
    }

    /// What is acted on when the files ask for `asked` and this is the floor: all that either restricts.
    pub fn held_over(&self, asked: Option<&Self>) -> Self {
        let Some(asked) = asked else {
            return self.clone();
        };
        let both = |list: fn(&Self) -> &Vec<String>| -> Vec<String> {
            let known: BTreeSet<&String> = list(self).iter().collect();
            list(self).iter().chain(list(asked).iter().filter(|entry| !known.contains(entry))).cloned().collect()
        };
        let (blocked, mut protected_branches) = (both(|role| &role.blocked), both(|role| &role.protected_branches));
        protected_branches.sort();
        let allows = self.allows();
        let narrower = if asked.allowed.iter().all(|glob| allows(glob)) { asked } else { self };
        let name = if asked.is_fallback() { &asked.name } else { &self.name }.clone();
        let allowed = narrower.allowed.clone();
        Self { allowed, blocked, name, protected_branches, suspicious: both(|role| &role.suspicious) }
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

pub fn read_list(file: &str, role: &Node, key: &str, warnings: &mut Vec<Warning>) -> Result<Vec<String>, Fault> {
    let purpose = if key == "allowed" { Purpose::Allow } else { Purpose::Protect };
    globs::read(file, key, role.set(key).map_or(&[], Node::one_or_many), purpose, warnings)
}

pub fn branches(node: &Node) -> Result<Vec<String>, Fault> {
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
