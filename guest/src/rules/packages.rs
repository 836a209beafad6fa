//! The names of packages: those known to be malicious, and slips of popular ones.

use super::{Rule, services};
use crate::model::effects::{Package, Registry};

#[rustfmt::skip]
const MALICIOUS_ON_NPM: &[&str] = &[
    "crossenv", "cross-env.js", "d3.js", "fabric-js", "mongose", "nodesass", "nodesqlite", "jquery.js", "openssl.js",
    "babelcli",
];

/// Real packages that happen to lie one edit from a popular one.
#[rustfmt::skip]
const NEIGHBOURS: &[&str] = &[
    "preact", "tslint", "eclint", "dotenvx", "redis", "bcryptjs", "scrypt", "boto", "scapy", "pyaml", "jinja",
    "psycopg", "openapi", "torchx", "ipytest", "tokei", "pygam", "grequests",
];

#[rustfmt::skip]
const POPULAR_ON_NPM: &[&str] = &[
    "react", "react-dom", "lodash", "express", "axios", "chalk", "commander", "typescript", "webpack", "eslint",
    "prettier", "moment", "dotenv", "mongoose", "jquery", "request", "debug", "yargs", "vitest", "mocha", "nodemon",
    "cross-env", "rimraf", "socket.io", "jsonwebtoken", "bcrypt", "bcryptjs", "body-parser", "tailwindcss", "postcss",
    "esbuild", "rollup", "puppeteer", "playwright", "sequelize", "underscore", "inquirer", "semver", "minimist",
    "electron", "svelte", "redux", "graphql", "fastify", "nodemailer", "node-fetch", "discord.js", "ethers",
];

#[rustfmt::skip]
const POPULAR_ON_PYPI: &[&str] = &[
    "requests", "numpy", "pandas", "scipy", "matplotlib", "django", "flask", "fastapi", "pytest", "setuptools",
    "urllib3", "boto3", "botocore", "pillow", "sqlalchemy", "pydantic", "cryptography", "beautifulsoup4", "selenium",
    "tensorflow", "torch", "scikit-learn", "pyyaml", "jinja2", "colorama", "certifi", "python-dateutil",
    "python-dotenv", "aiohttp", "httpx", "uvicorn", "celery", "psycopg2", "pymongo", "transformers", "openai",
    "anthropic", "langchain", "paramiko", "virtualenv", "seaborn", "opencv-python", "pygame",
];

#[rustfmt::skip]
const POPULAR_CRATES: &[&str] = &[
    "serde", "serde-json", "tokio", "anyhow", "thiserror", "reqwest", "regex", "chrono", "tracing", "itertools",
    "rust-decimal",
];

#[rustfmt::skip]
const POPULAR_GEMS: &[&str] = &[
    "rails", "bundler", "nokogiri", "rspec", "rubocop", "sinatra", "devise", "sidekiq", "activesupport", "rest-client",
];

impl Registry {
    fn popular(self) -> &'static [&'static str] {
        match self {
            Self::Npm => POPULAR_ON_NPM,
            Self::PyPi => POPULAR_ON_PYPI,
            Self::Crates => POPULAR_CRATES,
            Self::Gems => POPULAR_GEMS,
        }
    }
}

pub fn judge(package: &Package) -> Option<&'static Rule> {
    match package {
        Package::Named(registry, name) => judge_name(*registry, name),
        Package::At(address) => {
            (!address.as_ref().is_some_and(|to| to.is_trusted())).then_some(&services::OTHER_SOURCE)
        }
    }
}

fn judge_name(registry: Registry, name: &str) -> Option<&'static Rule> {
    if registry == Registry::Npm && MALICIOUS_ON_NPM.contains(&name) {
        return Some(&services::MALICIOUS);
    }
    let spelled = if registry == Registry::Npm { name.to_owned() } else { name.replace('_', "-") };
    let is_suspect = name.len() >= 4
        && !name.contains(['/', '@'])
        && !registry.popular().contains(&spelled.as_str())
        && !NEIGHBOURS.contains(&name)
        && registry.popular().iter().any(|popular| is_one_edit(spelled.as_bytes(), popular.as_bytes()));
    is_suspect.then_some(&services::MISSPELLED)
}

/// One letter added, dropped or changed, or two swapped.
fn is_one_edit(a: &[u8], b: &[u8]) -> bool {
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    match (&a[same..], &b[same..]) {
        ([a1, a2, a @ ..], [b1, b2, b @ ..]) if (a1, a2) == (b2, b1) && a == b => true,
        (a, b) => a.get(1..) == Some(b) || b.get(1..) == Some(a) || (!a.is_empty() && a.get(1..) == b.get(1..)),
    }
}
