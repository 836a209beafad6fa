//! The names that a Python or JavaScript program takes from other modules.

use super::{Language, Token};

/// How many tokens one statement is read for.
const LONGEST: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Import<'a> {
    /// As the program calls it.
    pub name: &'a str,
    pub module: String,
    /// None if the name stands for the whole module.
    pub member: Option<&'a str>,
}

/// Those of the statement that starts `tokens`.
pub fn imports<'a>(tokens: &[Token<'a>], language: Language) -> Vec<Import<'a>> {
    use Token::{Mark, Name, Text};
    let tokens = &tokens[..tokens.len().min(LONGEST)];
    let until = |is_end: fn(&Token) -> bool| &tokens[..tokens.iter().position(is_end).unwrap_or(tokens.len())];
    match (language, tokens) {
        (Language::Python, [Name("import"), ..]) => {
            let modules = renamed(&until(|it| matches!(it, Mark(b'\n' | b';')))[1..]);
            modules.map(|(module, name)| Import { name, module: module.to_owned(), member: None }).collect()
        }
        (Language::Python, [Name("from"), ..]) => {
            let path = until(|it| matches!(it, Name("import") | Mark(b'\n')));
            let module: String =
                path[1..].iter().map(|piece| if let Name(piece) = piece { *piece } else { "." }).collect();
            let rest =
                tokens.get(path.len() + 1..).filter(|_| tokens[path.len()] == Name("import")).unwrap_or_default();
            let is_end = |it: &Token| matches!(it, Mark(b')' | b';')) || (*it == Mark(b'\n') && rest[0] != Mark(b'('));
            let members = renamed(&rest[..rest.iter().position(is_end).unwrap_or(rest.len())]);
            members.map(|(member, name)| Import { name, module: module.clone(), member: Some(member) }).collect()
        }
        (Language::JavaScript, [Name("import" | "const" | "let" | "var"), ..]) => {
            let names = until(|it| matches!(it, Name("from") | Mark(b'=' | b';' | b'(') | Text(_)));
            let ([Name("from"), Text(module), ..]
            | [Mark(b'='), Name("require"), Mark(b'('), Text(module), ..]
            | [Mark(b'='), Name("await"), Name("import"), Mark(b'('), Text(module), ..]) = &tokens[names.len()..]
            else {
                return Vec::new();
            };
            let (whole, members) =
                names[1..].split_at(names[1..].iter().position(|it| *it == Mark(b'{')).unwrap_or(names.len() - 1));
            let whole = renamed(whole).map(|(_, name)| (name, None));
            let names = whole.chain(renamed(members).map(|(member, name)| (name, Some(member))));
            names.map(|(name, member)| Import { name, module: module.clone(), member }).collect()
        }
        _ => Vec::new(),
    }
}

/// The first and the last name between each pair of commas, as in `a, b as c`.
fn renamed<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = (&'a str, &'a str)> + use<'t, 'a> {
    tokens.split(|token| *token == Token::Mark(b',')).filter_map(|tokens| {
        let mut names =
            tokens.iter().filter_map(|token| if let Token::Name(name) = token { Some(*name) } else { None });
        let first = names.next()?;
        Some((first, names.next_back().unwrap_or(first)))
    })
}
