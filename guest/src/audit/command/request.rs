//! The line that may open the input. It stands for the arguments that the command cannot have.

const USAGE: &str = "the first line may be `verify [--key KEY] [--since] [--json]`, or \
    `query [--from TIME] [--to TIME] [--require ID|-] [--key KEY]... [--json]`";

#[derive(Default)]
pub struct Request {
    pub is_query: bool,
    pub signers: Vec<String>,
    /// The earlier export comes first.
    pub has_earlier: bool,
    pub since: Option<String>,
    pub until: Option<String>,
    /// An id, or `-` for a policy file that comes before the exports.
    pub required: Option<String>,
    pub wants_json: bool,
}

impl Request {
    /// Nothing if the line is no request.
    pub fn parse(line: &[u8]) -> Option<Result<Self, String>> {
        let mut words =
            str::from_utf8(line).ok()?.split(|it: char| it == '=' || it.is_whitespace()).filter(|it| !it.is_empty());
        let is_query = words.next().filter(|word| matches!(*word, "verify" | "query"))? == "query";
        Some(Self { is_query, ..Self::default() }.with_options(words).ok_or_else(|| USAGE.to_owned()))
    }

    fn with_options<'a>(mut self, mut words: impl Iterator<Item = &'a str>) -> Option<Self> {
        while let Some(option) = words.next() {
            let once = match (option, self.is_query) {
                ("--from", true) => &mut self.since,
                ("--to", true) => &mut self.until,
                ("--require", true) => &mut self.required,
                _ => {
                    match option {
                        "--json" => self.wants_json = true,
                        "--since" if !self.is_query => self.has_earlier = true,
                        "--key" => self.signers.push(words.next()?.to_owned()),
                        _ => return None,
                    }
                    continue;
                }
            };
            once.replace(words.next()?.to_owned()).is_none().then_some(())?;
        }
        Some(self)
    }
}
