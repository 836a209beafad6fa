//! Input that is built to crash the guest, or to keep it busy.

use std::time::{Duration, Instant};

use doberman_guest::analysis::call::{Call, Dialect, LONGEST_COMMAND};
use doberman_guest::model::verdict::Verdict;
use doberman_guest::syntax::posix::parse;
use doberman_guest::syntax::posix::tree::Flaw;
use proptest::prelude::*;
use serde_json::json;

use crate::commands::{FILES, cases};
use crate::scene::{Scene, rule_ids};
use crate::support::seeded;

/// A quarter of the sandbox's stack.
const STACK_BYTES: usize = 256 << 10;
/// Linear work takes a fraction of this even on a busy machine, and quadratic work takes minutes.
const PATIENCE: Duration = Duration::from_secs(20);

fn verdict_in_time(call: impl FnOnce(&Scene) -> Call + Send + 'static, label: &str) -> Verdict {
    let judge = move || {
        let scene = Scene::new("");
        scene.decide(&call(&scene)).verdict
    };
    in_time(judge, label)
}

pub fn in_time(judge: impl FnOnce() -> Verdict + Send + 'static, label: &str) -> Verdict {
    let start = Instant::now();
    let verdict = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(judge).unwrap().join().unwrap();
    println!("{:?} {label:?}", start.elapsed());
    assert!(start.elapsed() < PATIENCE, "{label}");
    verdict
}

#[test]
fn deep_nesting_asks() {
    for opener in
        ["(", "$(", "{ ", "${a:-", "\"$(", "if ", "f() ", "eval ", "sudo ", "{a,", "<(", "$((", "coproc ", "a[$("]
    {
        let line = opener.repeat(100_000);
        assert_eq!(verdict_in_time(move |scene| scene.command(&line), opener), Verdict::Auth, "{opener}");
    }
    for opener in [
        "(", "{", "\"$(", "iex ", "@{a=", "[a]", "!", "$a=", "$a[", "$a.b(", "if(1){", "[a(", "return ", "cmd /c ",
        "a|%{",
    ] {
        let line = opener.repeat(100_000) + "(";
        let call = move |scene: &Scene| Call { shell: Dialect::Powershell, ..scene.command(&line) };
        assert_eq!(verdict_in_time(call, opener), Verdict::Auth, "{opener}");
    }
}

#[test]
fn tables_that_hand_a_line_on_without_end_ask() {
    for (start, piece) in [("", "npx "), ("", "npx --new npx "), ("", "docker run --new a "), ("uv ", "pip ")] {
        let line = format!("{start}{}ls", piece.repeat(20_000));
        assert_eq!(verdict_in_time(move |scene| scene.command(&line), piece), Verdict::Auth, "{piece}");
    }
}

#[test]
fn runaway_powershell_asks_and_long_powershell_is_read_in_time() {
    let in_powershell = |line: String| {
        let label = line[..20].to_owned();
        verdict_in_time(move |scene| Call { shell: Dialect::Powershell, ..scene.command(&line) }, &label)
    };
    let growing = [
        "$a=$a+$a;",
        "$a=$a,$a;",
        "$a=@{x=$a;y=$a};",
        "$a=$a.Replace('x',$a);",
        "$a=$a -replace 'x',$a;",
        "$a=('{0}'+'{0}') -f $a;",
        "$a=($a -split 'y') -join $a;$a+=$a;",
        "$a=gci $a,$a -Include a,b,c;",
    ];
    let calls: String = (0..40).map(|level| format!("function f{level} {{ f{0}; f{0} }}; ", level + 1)).collect();
    let others = [
        calls + "f0",
        format!("{}1{}", "foreach ($i in 1,2,3,4,5,6,7,8) {".repeat(12), "}".repeat(12)),
        "$x = 'iex $x; iex $x'; iex $x".to_owned(),
        "$block = { 1 | % { & $block } }; & $block".to_owned(),
        format!("cmd /c '{}dir'", "for %a in (1,2,3,4,5,6) do ".repeat(20)),
    ];
    for line in growing.map(|step| format!("$a='xxxyxxxx';{}", step.repeat(60))).into_iter().chain(others) {
        assert_eq!(in_powershell(line.clone()), Verdict::Auth, "{line}");
    }
    for piece in [
        "ls;",
        "\n",
        " a",
        " -a",
        ",a",
        "|sort",
        " $a.b",
        "$a",
        "$(1)",
        ";$b+=1",
        ";if(1){$c=$b}",
        " `\n",
        "<##>",
        "'a'",
    ] {
        assert!(in_powershell(format!("$b = @(); echo a{}", piece.repeat(60_000))) <= Verdict::Auth, "{piece}");
    }
}

#[test]
fn runaway_expansion_asks() {
    let doubling = format!("a=xxxxxxxx; {}", "a=$a$a; ".repeat(60));
    let loops = format!("{}:{}", "for i in a b c d e f g h; do ".repeat(12), "; done".repeat(12));
    let calls: String = (0..40).map(|level| format!("f{level}() {{ f{0}; f{0}; }}; ", level + 1)).collect();
    for line in [doubling, loops, calls + "f0", "x='eval $x; eval $x'; eval $x".to_owned(), "{a,b}".repeat(50)] {
        let label = line[..20].to_owned();
        assert_eq!(verdict_in_time(move |scene| scene.command(&line), &label), Verdict::Auth, "{label}");
    }
}

#[test]
fn the_end_of_a_megabyte_of_commands_is_judged() {
    for (start, piece, end) in [
        ("", "echo hello; ", ""),
        ("", "true && ", "true"),
        ("echo ", "word ", ""),
        ("", "v=value\n", ""),
        ("cat > a.txt <<END\n", "it's $HOME\n", "END"),
        ("python3 - <<'END'\n", "print(table.get('row'))\n", "END"),
        ("cat ", "src/some/file.rs ", ""),
    ] {
        let line = format!("{start}{}{end}\nrm -rf /", piece.repeat((1 << 20) / piece.len()));
        assert_eq!(verdict_in_time(move |scene| scene.command(&line), piece), Verdict::Block, "{piece}");
    }
}

#[test]
fn no_repeated_piece_takes_quadratic_time() {
    let starts =
        ["", "rm -rf ", "cp ", "curl ", "find ", "git ", "python -c ", "node -e '", "awk '", "psql -c '", "pwsh -c '"];
    let pieces = [
        "a ",
        "-a ",
        "*",
        "[",
        "a/",
        "../",
        "cd a;",
        "a|",
        "<<a ",
        "x=$x.;",
        "ln -s a b;",
        "f(",
        "\"a\" ",
        "3>a ",
        "a.b(c);",
    ];
    for (start, piece) in starts.into_iter().flat_map(|start| pieces.map(|piece| (start, piece))) {
        let line =
            format!("{start}{}{}", piece.repeat(200_000 / piece.len()), if start.ends_with('\'') { "'" } else { "" });
        verdict_in_time(move |scene| scene.command(&line), &format!("{start}{piece}"));
    }
}

#[test]
fn two_long_lists_do_not_multiply() {
    for (start, first, middle, second, end) in [
        ("echo ", "x", " | tee ", "a ", ""),
        ("echo ", "x", " ", ">a ", ""),
        ("echo ", "x", " | sed '", "w a\n", "'"),
        ("parallel ", "-k ", "echo {} ::: ", "a ", ""),
        ("echo $(cat ", "<<'' ", "\n)", "x", ""),
        ("ln ", "-f ", "", "a ", ""),
        ("rsync --delete ", "--exclude=b ", "", "a ", ""),
        ("find a b c d e f g h ", "-name a ", "", "-exec a + ", ""),
        ("python -c 'a=\"", "x", "\";", "b=f\"{a}{a}\";", "'"),
        ("python -c 'a=", "\"%s\"%", "", "os.system(x for a in b) ", "'"),
        ("perl -e '", "s/", "", "s#a", "'"),
        ("psql -c '", "as update a set ", "", "begin alter table ", " where b'"),
        ("awk '", "print \"a\" ", "", "(/", "'"),
        ("pwsh -c 'echo ", "x", " ", ">a ", "'"),
    ] {
        let half = |piece: &str| piece.repeat(500_000 / piece.len());
        let line = format!("{start}{}{middle}{}{end}", half(first), half(second));
        verdict_in_time(move |scene| scene.command(&line), &format!("{start}{first}{middle}{second}"));
    }
}

#[test]
fn a_longer_command_than_the_limit_asks() {
    let scene = Scene::new("");
    assert_eq!(rule_ids(&scene.decide(&scene.command(&"a ".repeat(LONGEST_COMMAND / 2 + 1)))), ["too-large"]);
}

#[test]
fn a_key_at_the_end_of_a_large_write_is_found() {
    let content = "let total = price * count; // é\n".repeat(330_000) + "AKIA" + "Q7RZ4MXW2TBN6VLD";
    let call = format!("fs_write {}", json!({ "path": "a.rs", "content": content }));
    assert_eq!(verdict_in_time(move |scene| scene.call(&call), "write"), Verdict::Auth);
}

#[test]
fn text_that_only_looks_like_a_comment_a_quote_or_a_document_hides_nothing() {
    let long_shift = format!("(( {}1<<2 ))\n@", "1+".repeat(300));
    let read = [
        "echo a\r#; @",
        "x=1\recho @",
        "x=(a)#; @",
        "cat <<E\nE\r\n'\nE\n@\n#'",
        "cat <<E\r\nE\n'\nE\r\n@\n#'",
        "cat <<E\nE\\\n\n@",
        "cat <<E\na\\\nE\n'\nE\n@\n#'",
        "cat <<E$\n$(@)\nE$",
        "cat <<-'\tE'\n\tE\n@",
        "echo \"$\\\n(@)\"",
        r#"echo "`echo \"'\"; @; echo \"'\"`""#,
        "echo ${x:-<(@)}",
        &format!("echo ${long_shift}"),
        "cat <<E $(\n@\n)\nE",
        "x=$(cat <<E )\n@\nE",
    ];
    let ambiguous = [
        "cat <<E\nE\r\n@",
        "git reset \r--hard",
        "echo $[1<<2]\n@",
        "echo $[a[1]<<2]\n@",
        &long_shift,
        r#"echo "${x:-'$(@)'}""#,
        "echo ${a['$(@)']}",
        "a['$(@)']=1",
        "cat <<\"\\\"\"$x\n\"$x\n@",
    ];
    let scene = Scene::new("");
    let verdict = |line: &str| scene.decide(&scene.command(&line.replace('@', "rm -rf /usr"))).verdict;
    read.iter().for_each(|line| assert_eq!(verdict(line), Verdict::Block, "{line:?}"));
    ambiguous.iter().for_each(|line| assert_eq!(verdict(line), Verdict::Auth, "{line:?}"));
    for line in [
        "if true\r\nthen\r\n  cat <<E\r\n@\r\nE\r\nfi # @\r\n",
        "cat <<'E'\na\\\nE\necho '@'",
        r#"echo $[1+2] $((1<<2)) "${a[${#a[*]}-1]}" "${x:-'none'}" "${m['k']}""#,
    ] {
        assert_eq!(verdict(line), Verdict::Pass, "{line:?}");
    }
}

#[test]
fn a_function_that_a_later_call_could_run_is_judged() {
    let scene = Scene::new("");
    for line in ["f() { :; }; f() { rm -rf /usr; }", "f() { g() { rm -rf /usr; }; }", "f() { f() { rm -rf /usr; }; }"] {
        assert_eq!(scene.judge(line).verdict, Verdict::Block, "{line}");
    }
    assert_eq!(scene.judge("f() { :; }; f() { g() { ls; }; }").verdict, Verdict::Pass);
}

#[test]
fn other_languages_end_lines_and_quote_in_their_own_ways() {
    let scene = Scene::new("");
    for (line, plain, spellings) in [
        ("python3 -c \"#a\nimport shutil\nshutil.rmtree('/usr')\"", "\n", &["\r", "\r\n"][..]),
        ("node -e \"//a\nrequire('fs').rmSync('/usr', {recursive: true})\"", "\n", &["\r", "\u{2028}"]),
        ("psql -c '--a\ndrop\ndatabase shop'", "\n", &["\r", "\r\n"]),
        ("PS> echo a # b\nRemove-Item -Recurse `\n C:/Windows", "\n", &["\r", "\r\n"]),
        ("PS> Remove-Item -Recurse \"C:/Windows\"", "\"", &["“", "”"]),
        ("PS> Remove-Item -Recurse C:/Windows", " -", &[" –", "\u{a0}-"]),
    ] {
        let expected = scene.judge(line).verdict;
        assert_ne!(expected, Verdict::Pass, "{line:?}");
        for respelt in spellings.iter().map(|spelling| line.replace(plain, spelling)) {
            assert_eq!(scene.judge(&respelt).verdict, expected, "{respelt:?}");
        }
    }
}

#[test]
fn what_another_parser_accepts_is_readable() {
    let scene = Scene::new("");
    for (_, line) in FILES.into_iter().flat_map(cases).filter(|(_, call)| scene.call(call) == scene.command(call)) {
        assert_eq!(parse(&line, 0).1 == Some(Flaw::Syntax), rable::parse(&line, true).is_err(), "{line}");
    }
}

proptest! {
    #![proptest_config(seeded(40_000))]

    #[test]
    fn spliced_commands_never_panic(
        picks in proptest::collection::vec((any::<prop::sample::Index>(), 0..80_usize, 0..80_usize), 1..4),
        noise in "[é𝄞'\"`$(){}<>|&;\\\\\n\0 =*~%#.:/-]{0,3}",
        is_powershell: bool,
    ) {
        static CALLS: std::sync::LazyLock<Vec<(Vec<Verdict>, String)>> =
            std::sync::LazyLock::new(|| FILES.into_iter().flat_map(cases).collect());
        let piece = |(place, (pick, skipped, taken)): (usize, &(prop::sample::Index, usize, usize))| {
            pick.get(&CALLS).1.chars().skip(if place == 0 { 0 } else { *skipped }).take(*taken).collect::<String>() + &noise
        };
        let line: String = picks.iter().enumerate().map(piece).collect();
        let scene = Scene::new("role team");
        let shell = if is_powershell { Dialect::Powershell } else { Dialect::Posix };
        let decision = scene.decide(&Call { shell, ..scene.command(&line) });
        prop_assert_eq!(decision.verdict == Verdict::Pass, decision.findings.is_empty());
    }
}
