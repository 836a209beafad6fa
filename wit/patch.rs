//! Which files a patch changes, in git's format or in Codex's. The host reads a patch tool's input with this, so
//! that plugins see the neutral form, and the guest reads a patch that a shell line gives to a program.

pub struct Patch<'a> {
    pub written: Vec<&'a str>,
    pub deleted: Vec<&'a str>,
    /// The lines that it adds.
    pub added: String,
}

impl<'a> Patch<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut patch = Self { written: Vec::new(), deleted: Vec::new(), added: String::new() };
        // There, a line like git's header is one that is added.
        let is_codex = text.trim_start().starts_with("*** Begin Patch");
        for line in text.lines() {
            // Codex also trims a line before it looks for a header.
            let header = line.trim().strip_prefix("*** ").and_then(|header| header.split_once(": "));
            match (header.map(|(verb, path)| (verb, path.trim())), line.strip_prefix("+++ b/")) {
                (Some(("Add File" | "Update File", path)), _) => patch.written.push(path),
                (Some(("Delete File", path)), _) => patch.deleted.push(path),
                (Some(("Move to", path)), _) => {
                    patch.deleted.extend(patch.written.pop());
                    patch.written.push(path);
                }
                (_, Some(path)) if !is_codex => patch.written.push(path.trim()),
                _ => patch.added.extend(line.strip_prefix('+').into_iter().flat_map(|text| [text, "\n"])),
            }
        }
        patch
    }
}
