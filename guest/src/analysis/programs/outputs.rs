//! Files that a program probably writes over. No rule hangs on so little, but a copy may be kept.

use super::Run;
use crate::analysis::posix::Interpreter;
use crate::model::files::perils::{Peril, Source};
use crate::model::files::worth::is_built_file;
use crate::model::files::{kinds, name};
use crate::model::value::Value;

const OUTPUT_FOLDERS: &[&str] =
    &["--outDir", "--outdir", "--out-dir", "--output-dir", "--output-path", "--dist-dir", "--target-dir", "--site-dir"];

/// For a program whose use of its arguments is not known.
pub fn guess(shell: &mut Interpreter, run: &Run) {
    let is_output =
        |option: &str| matches!(option, "-o" | "--out" | "--output" | "--outfile" | "--output-file" | "-of");
    let after_option = run.args.windows(2).filter(|pair| is_output(&pair[0].text)).map(|pair| pair[1].clone());
    let attached = run.args.iter().filter_map(|arg| {
        arg.text.split_once('=').filter(|(option, _)| is_output(option)).map(|(_, path)| arg.with(path))
    });
    let operands = || run.args.iter().filter(|arg| !arg.text.starts_with('-'));
    let mut paths: Vec<Value> = after_option.chain(attached).collect();
    match run.name {
        "ffmpeg" | "convert" | "sox" | "qpdf" | "pdfunite" => paths.extend(operands().next_back().cloned()),
        "magick" if !run.has_arg(&["mogrify", "identify"]) => paths.extend(operands().next_back().cloned()),
        // These work in place.
        "mogrify" | "magick" | "sips" | "optipng" | "jpegoptim" | "rename"
            if !run.has_arg(&["identify", "-g", "-n"]) =>
        {
            paths.extend(operands().cloned())
        }
        _ => {}
    }
    for path in paths {
        let name = name(&path.text);
        if path.is_pattern || (!kinds::extension(name).is_empty() && !is_built_file(name)) {
            risks(shell, &path);
        }
    }
    // Generators of projects and components empty the folder, or write over what they find.
    let generates = run.has_arg(&["new", "init", "create", "generate", "g", "scaffold"]);
    if run.has_arg(&["--overwrite"])
        || (generates && run.has_arg(&["--force"]))
        || (run.name.starts_with("create-") && run.has_arg(&[".", "./"]))
    {
        risks(shell, &".".into());
    }
    // Builds may empty the folder that they are told to fill.
    let options = if run.name == "hugo" { &["-d", "--destination"] } else { OUTPUT_FOLDERS };
    run.parse(options).values(options).for_each(|folder| risks(shell, folder));
    if run.has_arg(&["--clear"]) && (run.is(&["venv", "virtualenv"]) || run.has_arg(&["venv"])) {
        operands().for_each(|folder| risks(shell, folder));
    }
}

/// Notes that anything at or below `path` may be written over.
pub fn risks(shell: &mut Interpreter, path: &Value) {
    if path.is_known() {
        let source = Source { path: shell.absolute(path), is_pattern: path.is_pattern };
        shell.effects.perils.add(Peril::Risk(source));
    }
}
