//! The scripts of a `package.json`, under npm, pnpm, yarn and bun.

use super::super::wrappers::quoted;
use super::super::{Args, Run, quote};
use super::workspaces::{self, MANIFEST};
use super::{command, nearest};
use crate::analysis::posix::{File, Interpreter};
use crate::knowledge::vocabulary;
use crate::model::value::{Flow, Value};
use crate::syntax::package_json::Manifest;
use crate::text::glob;

#[rustfmt::skip]
const OPTIONS_WITH_VALUE: &[&str] = &[
    "-C", "-F", "--prefix", "--dir", "--cwd", "--filter", "--filter-prod", "--workspace", "--loglevel", "--registry",
    "--tag", "--script-shell", "--userconfig", "--cache", "--reporter", "--workspace-concurrency", "--include",
    "--exclude", "--from", "--jobs", "-j", "--otp", "--access",
];

const ON_INSTALL: &[&str] = &["install", "prepare"];

/// What a package manager is asked to run, and where.
struct Request<'a> {
    run: &'a Run<'a>,
    scripts: Vec<&'a str>,
    /// They go to the script, and not to those before and after it.
    arguments: Vec<Value>,
    /// `pre` and `post` scripts run too.
    has_hooks: bool,
    /// Without such a script, a program of that name runs.
    may_be_program: bool,
}

pub fn manager(shell: &mut Interpreter, run: &Run) -> Flow {
    let is_npm = run.name == "npm";
    let valued = [OPTIONS_WITH_VALUE, if is_npm { &["-w"] } else { &[] }].concat();
    let (mut options, mut selectors, mut rest) = (Vec::new(), Vec::new(), run.args);
    let mut next_word = |rest: &mut &'_ [Value]| {
        let (args, after) = Args::leading(rest, &valued);
        options.extend(args.options().map(|(name, value)| (name.to_owned(), value.cloned())));
        *rest = &rest[rest.len() - after.len()..];
        rest.split_off_first().map(|word| word.text.clone())
    };
    let mut verb =
        next_word(&mut rest).unwrap_or_else(|| if run.name == "yarn" { "install" } else { "help" }.to_owned());
    let mut is_everywhere = false;
    if run.name == "yarn" && matches!(verb.as_str(), "workspace" | "workspaces") {
        is_everywhere = verb == "workspaces";
        let chosen = next_word(&mut rest).unwrap_or_default();
        verb = if is_everywhere && chosen != "foreach" {
            chosen.clone()
        } else {
            next_word(&mut rest).unwrap_or_default()
        };
        selectors.extend((!is_everywhere).then_some(chosen));
    }
    let is_run = matches!(verb.as_str(), "run" | "run-script" | "rum" | "urn");
    let script = if is_run { next_word(&mut rest).unwrap_or_default() } else { verb };
    // npm keeps for itself every option before `--`.
    let mut arguments: Vec<Value> = rest.strip_prefix(&["--".into()]).unwrap_or(rest).to_vec();
    let is_lifecycle = !is_run && matches!(script.as_str(), "install" | "i" | "ci" | "publish" | "pack" | "version");
    if is_npm || is_lifecycle {
        let args = Args::parse(rest, &valued);
        options.extend(args.options().map(|(name, value)| (name.to_owned(), value.cloned())));
        arguments = args.from(0).cloned().collect();
    }
    let has = |names: &'static [&str]| options.iter().any(|(name, _)| names.contains(&name.as_str()));
    let values = |names: &'static [&str]| {
        options.iter().filter(move |(name, _)| names.contains(&name.as_str())).filter_map(|(_, value)| value.as_ref())
    };
    let has_hooks = !has(&["--ignore-scripts"]);
    let scripts = match &*script {
        _ if has(&["-h", "--help"]) || (is_lifecycle && (!has_hooks || has(&["-g", "--global"]))) => return Flow::NONE,
        name if is_run => vec![name],
        "install" | "i" | "ci" if arguments.is_empty() => ON_INSTALL.to_vec(),
        "install" | "i" | "ci" => return Flow::NONE,
        "publish" => vec!["prepublishOnly", "prepack", "prepare", "postpack", "publish"],
        "pack" => vec!["prepack", "prepare", "postpack"],
        "version" if arguments.is_empty() && run.name != "yarn" => return Flow::NONE,
        "test" | "t" | "tst" if run.name != "bun" => vec!["test"],
        "test" | "build" if run.name == "bun" => return Flow::NONE,
        name if matches!(name, "start" | "stop" | "restart" | "version")
            || !(is_npm || vocabulary::PACKAGE_MANAGER_COMMANDS.contains(name)) =>
        {
            vec![name]
        }
        _ => return Flow::NONE,
    };
    values(&["-C", "--prefix", "--dir", "--cwd"]).for_each(|folder| shell.change_folder(folder));
    selectors.extend(
        values(&["-w", "-F", "--workspace", "--filter", "--filter-prod", "--include"]).map(|it| it.text.clone()),
    );
    selectors.extend(values(&["--exclude"]).map(|it| format!("!{}", it.text)));
    is_everywhere |=
        has(&["-r", "--recursive", "--workspaces", "--ws"]) || run.args.iter().any(|arg| arg.text == "-ws");
    let mut packages = Vec::new();
    if is_everywhere || !selectors.is_empty() {
        packages = workspaces::selected(shell, &selectors);
    }
    if has(&["--workspace-root", "--include-workspace-root"]) || (run.name == "pnpm" && has(&["-w"])) {
        packages.extend(workspaces::root(shell).map(|(root, _)| root));
    } else if !is_everywhere && selectors.is_empty() {
        packages.extend(nearest(shell, &[MANIFEST]));
    }
    let may_be_program = !is_npm && !is_lifecycle && run.name != "bun";
    arguments.retain(|_| !is_lifecycle);
    Request { run, scripts, arguments, has_hooks, may_be_program }.follow(shell, &packages)
}

/// `node --run`.
pub fn node(shell: &mut Interpreter, run: &Run) -> Flow {
    let (args, rest) = Args::leading(run.args, &["--run"]);
    let Some(script) = args.value(&["--run"]) else { return Flow::NONE };
    let package = nearest(shell, &[MANIFEST]);
    Request { arguments: rest.to_vec(), has_hooks: false, ..Request::new(run, &script.text) }
        .follow(shell, package.as_slice())
}

/// `prisma db seed`, whose command is a setting of the package.
pub fn seed(shell: &mut Interpreter, run: &Run) -> Flow {
    let is_seeding = run.has_arg(&["db"]) && run.has_arg(&["seed"]);
    let Some(package) = is_seeding.then(|| nearest(shell, &[MANIFEST])).flatten() else { return Flow::NONE };
    let setting = Manifest::parse(&package.text.content).and_then(|manifest| manifest.setting("prisma", "seed"));
    let Some((number, line)) = setting else { return Flow::NONE };
    shell.change_folder(&package.folder().into());
    shell.within(&package, "prisma.seed", |shell| {
        command(shell, package.line(number), &line.into(), &[], run.input).flow
    })
}

/// `npm-run-all`, each of whose operands is a glob of scripts, with their arguments.
pub fn run_all(shell: &mut Interpreter, run: &Run) -> Flow {
    let Some(package) = nearest(shell, &[MANIFEST]) else { return Flow::NONE };
    let Some(manifest) = Manifest::parse(&package.text.content) else { return Flow::NONE };
    let args = run.parse(&["--max-parallel", "--npm-path"]);
    let (tasks, passed) = args.operands.split_at(args.before_dashes.unwrap_or(args.operands.len()));
    let mut flow = Flow::NONE;
    for task in tasks {
        let mut words = task.text.split_whitespace();
        let pattern = words.next().unwrap_or_default();
        let filled = |word: &str| match word.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')) {
            Some(place) if let Ok(place) = place.parse::<usize>() => {
                passed.get(place.wrapping_sub(1)).map(|&it| it.clone()).into_iter().collect()
            }
            Some(_) => passed.iter().map(|&it| it.clone()).collect(),
            None => vec![Value::from(word.trim_matches(['"', '\'']))],
        };
        let arguments: Vec<Value> = words.filter(|word| *word != "--").flat_map(filled).collect();
        // One star stays within a part of the name.
        let has_its_parts =
            |name: &str| pattern.contains("**") || name.matches(':').count() == pattern.matches(':').count();
        for name in manifest.script_names() {
            if shell.spend(name.len() * pattern.len()) && has_its_parts(name) && glob::matches(pattern, name) {
                flow |= Request { arguments: arguments.clone(), ..Request::new(run, name) }
                    .follow_in(shell, &package, &manifest);
            }
        }
    }
    flow
}

#[rustfmt::skip]
const WORKSPACE_OPTIONS_WITH_VALUE: &[&str] = &[
    "-F", "-t", "-p", "--filter", "--scope", "--target", "--targets", "--projects", "--concurrency", "--cwd",
    "--ignore", "--exclude",
];

/// `turbo`, `lerna` and `nx`, which run a script in each workspace that has it.
pub fn in_workspaces(shell: &mut Interpreter, run: &Run) -> Flow {
    let args = run.parse(WORKSPACE_OPTIONS_WITH_VALUE);
    let words: Vec<&str> =
        args.from(0).take(args.before_dashes.unwrap_or(usize::MAX)).map(|word| &*word.text).collect();
    let listed_in = |names: &'static [&str]| args.values(names).flat_map(|list| list.text.split(','));
    let mut selectors: Vec<String> =
        listed_in(&["-F", "-p", "--filter", "--scope", "--projects"]).map(str::to_owned).collect();
    selectors.extend(listed_in(&["--ignore", "--exclude"]).map(|name| format!("!{name}")));
    let scripts: Vec<&str> = match (run.name, &words[..]) {
        _ if args.has(&["--dry", "--dry-run", "--graph", "-h", "--help"]) => return Flow::NONE,
        ("turbo", ["run", scripts @ ..] | scripts) => scripts.to_vec(),
        ("lerna", ["run", script, ..]) => vec![script],
        ("nx", ["run-many" | "affected", more @ ..]) => {
            listed_in(&["-t", "--target", "--targets"]).chain(more.iter().copied()).collect()
        }
        ("nx", ["run", task, ..]) if let Some((project, script)) = task.split_once(':') => {
            selectors.push(project.to_owned());
            vec![script]
        }
        ("nx", [script, project, ..]) => {
            selectors.push((*project).to_owned());
            vec![script]
        }
        _ => return Flow::NONE,
    };
    args.values(&["--cwd"]).for_each(|folder| shell.change_folder(folder));
    let packages = workspaces::selected(shell, &selectors);
    Request { scripts, ..Request::new(run, "") }.follow(shell, &packages)
}

/// The line that `concurrently` makes of one such as `npm:watch-*`.
pub fn spelled_out(line: &Value) -> Value {
    match line.text.split_once(':').filter(|(manager, _)| matches!(*manager, "npm" | "pnpm" | "yarn" | "bun")) {
        Some((_, scripts)) if scripts.contains('*') => {
            line.with(format!("run-p {}", quote(&scripts.replace('*', "**"))))
        }
        Some((manager, script)) => line.with(format!("{manager} run {script}")),
        None => line.clone(),
    }
}

impl<'a> Request<'a> {
    fn new(run: &'a Run<'a>, script: &'a str) -> Self {
        Self { run, scripts: vec![script], arguments: Vec::new(), has_hooks: true, may_be_program: false }
    }

    fn follow(&self, shell: &mut Interpreter, packages: &[File]) -> Flow {
        let follow = |package: &File| Some(self.follow_in(shell, package, &Manifest::parse(&package.text.content)?));
        packages.iter().filter_map(follow).collect()
    }

    fn follow_in(&self, shell: &mut Interpreter, package: &File, manifest: &Manifest) -> Flow {
        let mut flow = Flow::NONE;
        for &name in &self.scripts {
            let is_lifecycle = self.scripts == ON_INSTALL || matches!(name, "publish" | "version");
            if manifest.script(name).is_none() && !is_lifecycle {
                if self.may_be_program {
                    let words = [&[name.into()], &self.arguments[..]].concat();
                    flow |= shell.within(package, name, |shell| shell.run(&words, self.run.input).flow);
                }
                continue;
            }
            for hook in ["pre", "", "post"].into_iter().filter(|hook| hook.is_empty() || self.has_hooks) {
                let name = format!("{hook}{name}");
                let Some((number, line)) = manifest.script(&name) else { continue };
                let arguments = quoted(if hook.is_empty() { &self.arguments } else { &[] });
                let line = Value::join([&line.into(), &arguments], " ");
                let start = |shell: &mut Interpreter| {
                    shell.set("INIT_CWD", vec![shell.folder().into()]);
                    shell.set(
                        "npm_execpath",
                        vec![if self.run.is(&["pnpm", "yarn", "bun"]) { self.run.name } else { "npm" }.into()],
                    );
                    shell.change_folder(&package.folder().into());
                    command(shell, package.line(number), &line, &[], self.run.input).flow
                };
                flow |= shell.within(package, &name, |shell| shell.isolated(start));
            }
        }
        flow
    }
}
