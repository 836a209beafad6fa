//! A Makefile as a list of statements, in which nothing is expanded yet.

use super::text_file::continued_lines;

#[derive(Debug, PartialEq)]
pub enum Statement {
    Assign(Assignment),
    /// An assignment that holds while these targets are made.
    AssignFor(String, Assignment),
    Rule {
        targets: String,
        prerequisites: String,
    },
    /// A line of the latest rule's recipe.
    Recipe(String),
    Include(String),
    /// The names of variables. With none, all are exported.
    Export(String),
    If(Condition),
    Else(Option<Condition>),
    EndIf,
    /// Text that is only expanded, such as a call of `eval`.
    Expand(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub name: String,
    pub operator: Operator,
    pub value: String,
    pub overrides: bool,
    pub exports: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    /// `=`, whose value is expanded where it is used.
    Deferred,
    Immediate,
    Default,
    Append,
    Shell,
}

#[derive(Debug, PartialEq)]
pub struct Condition {
    pub is_negated: bool,
    pub test: Test,
}

#[derive(Debug, PartialEq)]
pub enum Test {
    Defined(String),
    Equal(String, String),
}

/// Each statement with its line.
pub fn parse(text: &str) -> Vec<(u32, Statement)> {
    let (mut statements, mut is_in_rule, mut prefix) = (Vec::new(), false, '\t');
    let mut lines = continued_lines(text);
    while let Some((number, raw)) = lines.next() {
        if let Some(command) = raw.strip_prefix(prefix).filter(|_| is_in_rule) {
            statements.push((number, Statement::Recipe(command.replace(&format!("\\\n{prefix}"), "\\\n"))));
            continue;
        }
        let joined = raw.split("\\\n").map(str::trim).collect::<Vec<_>>().join(" ");
        let line = without_comment(&joined);
        let (word, rest) = first_word(&line);
        let is_directive = !matches!(assignment(&line), Some(Assignment { name, .. }) if name == word);
        let statement = match word {
            "" => continue,
            _ if let Some(condition) = condition(&line).filter(|_| is_directive) => Statement::If(condition),
            "else" if is_directive => Statement::Else(condition(rest)),
            "endif" if is_directive => Statement::EndIf,
            "include" | "-include" | "sinclude" if is_directive => Statement::Include(rest.to_owned()),
            _ if let Some(mut defined) = definition(&line) => {
                let mut depth = 1;
                let is_inside = |line: &&str| {
                    let word = first_word(line.trim_start()).0;
                    depth += i32::from(word == "define") - i32::from(word == "endef");
                    depth > 0
                };
                defined.value =
                    lines.by_ref().map(|(_, line)| line).take_while(is_inside).collect::<Vec<_>>().join("\n");
                Statement::Assign(defined)
            }
            _ if let Some(assignment) = assignment(&line) => Statement::Assign(assignment),
            "export" => Statement::Export(rest.to_owned()),
            _ if let Some(colon) = find_outside(&line, b":") => {
                let (targets, after) = (line[..colon].to_owned(), line[colon..].trim_start_matches(':'));
                let end = find_outside(after, b";").unwrap_or(after.len());
                match assignment(after).filter(|_| after[..end].contains('=')) {
                    Some(assignment) => Statement::AssignFor(targets, assignment),
                    None => {
                        statements.push((number, Statement::Rule { targets, prerequisites: after[..end].to_owned() }));
                        is_in_rule = true;
                        let Some(command) = after.get(end + 1..) else { continue };
                        Statement::Recipe(command.to_owned())
                    }
                }
            }
            _ => Statement::Expand(line.clone()),
        };
        if let Statement::Assign(Assignment { name, value, operator, .. }) = &statement
            && name == ".RECIPEPREFIX"
        {
            // Appending nothing leaves a space, which is how make before 4.3 was told to take spaces.
            prefix = value.chars().next().unwrap_or(if *operator == Operator::Append { ' ' } else { '\t' });
        }
        is_in_rule &= !matches!(statement, Statement::Assign(_) | Statement::Include(_));
        statements.push((number, statement));
    }
    statements
}

fn without_comment(line: &str) -> String {
    let mut starts = line.match_indices('#').map(|(start, _)| start);
    let end = starts.find(|&start| !line[..start].ends_with('\\')).unwrap_or(line.len());
    line[..end].trim().replace("\\#", "#")
}

fn first_word(line: &str) -> (&str, &str) {
    let (word, rest) = line.split_at(line.find([' ', '\t', '(']).filter(|&end| end > 0).unwrap_or(line.len()));
    (word, rest.trim_start())
}

/// The place of the first of `marks` that no bracket encloses.
pub fn find_outside(text: &str, marks: &[u8]) -> Option<usize> {
    let mut depth = 0_usize;
    text.bytes().position(|byte| {
        let is_found = depth == 0 && marks.contains(&byte);
        depth = (depth + usize::from(b"({".contains(&byte))).saturating_sub(usize::from(b")}".contains(&byte)));
        is_found
    })
}

/// The line less the words that may precede a variable's name, and whether `override` and `export` are among them.
fn modified(mut line: &str) -> (&str, bool, bool) {
    let (mut overrides, mut exports) = (false, false);
    while let (word @ ("override" | "export" | "private"), rest) = first_word(line.trim_start())
        && rest.starts_with(|first: char| !"=:?+!".contains(first))
    {
        (line, overrides, exports) = (rest, overrides || word == "override", exports || word == "export");
    }
    (line, overrides, exports)
}

fn assignment(line: &str) -> Option<Assignment> {
    let (line, overrides, exports) = modified(line);
    let (name, rest) = line.split_at(find_outside(line, b":=")?);
    let value = rest.trim_start_matches(':').strip_prefix('=')?.trim_start().to_owned();
    let (name, operator) = match name.char_indices().next_back() {
        _ if rest.starts_with(':') => (name, Operator::Immediate),
        Some((end, '?')) => (&name[..end], Operator::Default),
        Some((end, '+')) => (&name[..end], Operator::Append),
        Some((end, '!')) => (&name[..end], Operator::Shell),
        _ => (name, Operator::Deferred),
    };
    let name = name.trim();
    find_outside(name, b" \t").is_none().then(|| Assignment {
        name: name.to_owned(),
        operator,
        value,
        overrides,
        exports,
    })
}

/// The first line of a `define`.
fn definition(line: &str) -> Option<Assignment> {
    let (line, overrides, exports) = modified(line);
    let ("define", name) = first_word(line) else { return None };
    let defined = assignment(name).or_else(|| assignment(&format!("{name}=")))?;
    (!defined.name.is_empty()).then_some(Assignment { overrides, exports, ..defined })
}

fn condition(line: &str) -> Option<Condition> {
    let (word, rest) = first_word(line);
    let test = match word {
        "ifdef" | "ifndef" => Test::Defined(rest.to_owned()),
        "ifeq" | "ifneq" => {
            let (left, right) = match rest.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
                Some(inner) => find_outside(inner, b",").map_or((inner, ""), |end| (&inner[..end], &inner[end + 1..])),
                None => {
                    let mut quoted = rest.split(['"', '\'']).skip(1).step_by(2);
                    (quoted.next().unwrap_or_default(), quoted.next().unwrap_or_default())
                }
            };
            Test::Equal(left.trim().to_owned(), right.trim().to_owned())
        }
        _ => return None,
    };
    Some(Condition { is_negated: word.starts_with("ifn"), test })
}
