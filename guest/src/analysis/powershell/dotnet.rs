//! The .NET types and members that reach files, the network or other code, and those that paths are built with.

use super::arguments::Given;
use super::expressions::{formatted, split};
use super::objects::{self, File, Object, Objects};
use super::{Session, cmdlets, paths};
use crate::model::files::name;
use crate::model::operation::{Resource, Verb};
use crate::model::value::{Flow, HOLE, Value};

impl Session<'_, '_> {
    pub(super) fn cast(&mut self, type_name: &str, operand: Objects) -> Objects {
        match type_name {
            "void" => Objects::new(),
            "bool" | "boolean" => objects::unknown(Flow::NONE),
            "io.directoryinfo" | "io.fileinfo" => self.paths(&operand).into_iter().map(Object::file).collect(),
            "char" | "char[]" => objects::texts(&operand).iter().map(|code| Object::Text(character(code))).collect(),
            _ => operand,
        }
    }

    pub(super) fn property(&mut self, subject: &[Object], property: &str) -> Objects {
        let of = |object: &Object| match (object, property) {
            (Object::Table(entries), _) if let Some((_, value)) = entries.iter().rfind(|(key, _)| key == property) => {
                value.clone()
            }
            (_, "length" | "count" | "keys" | "key" | "exists" | "statuscode") => objects::unknown(Flow::NONE),
            (Object::Text(text), "name") if text.flow.has(Flow::ENVIRONMENT) => objects::unknown(Flow::NONE),
            (
                Object::File(_) | Object::Text(_),
                "fullname" | "path" | "pspath" | "providerpath" | "source" | "value" | "content",
            ) => {
                vec![object.clone()]
            }
            (Object::File(file), "name") => objects::text(file.path.with(name(&file.path.text))),
            (Object::File(file), "parent" | "directory" | "directoryname") => {
                vec![Object::file(self.parent(&file.path))]
            }
            (Object::Type(name), "currentdirectory") if name == "environment" => objects::text(self.shell.folder()),
            (Object::Type(name), "directoryseparatorchar") if name == "io.path" => objects::text("/"),
            (Object::Type(name), _) if name == "environment+specialfolder" => objects::text(property),
            // Such as an encoding, whose methods are known by their names.
            (Object::Type(_), _) => vec![Object::Type(String::new())],
            _ => objects::unknown(object.flow()),
        };
        subject.iter().flat_map(of).collect()
    }

    pub(super) fn parent(&self, path: &Value) -> Value {
        match path.text.trim_end_matches('/').rsplit_once('/') {
            Some((folder, last)) if !matches!(last, "." | "..") => {
                paths::of(&path.with(if folder.is_empty() { "/" } else { folder }))
            }
            _ if path.is_known() => path.with(format!("{}/..", path.text)),
            _ => Value::unknown(path.flow),
        }
    }

    pub(super) fn method(&mut self, subject: &[Object], method: &str, arguments: &[Objects]) -> Objects {
        let all = arguments.concat();
        let given = |place: usize| arguments.get(place).map_or(&[][..], Vec::as_slice);
        let flow = objects::flow(subject) | objects::flow(&all);
        if !self.shell.spend(objects::size(subject).saturating_mul(1 + objects::size(&all) / 32)) {
            return Objects::new();
        }
        let each = |change: &dyn Fn(&str) -> String| {
            objects::texts(subject)
                .iter()
                .map(|text| Object::Text(Value { flow, ..text.with(change(&text.text)) }))
                .collect()
        };
        let text = |place: usize| objects::joined(given(place), "").text;
        let trimmed = || if all.is_empty() { " \t\r\n".to_owned() } else { objects::joined(&all, "").text };
        match (subject, method) {
            ([Object::Type(type_name)], _) if let Some(output) = self.of_type(type_name, method, arguments) => output,
            ([Object::Script(..), ..], "invoke" | "invokereturnasis") => {
                let given: Vec<Given> = arguments.iter().cloned().map(Given::Value).collect();
                subject.iter().flat_map(|script| self.call(script, given.clone(), &[])).collect()
            }
            (_, "foreach") => cmdlets::for_each(self, given(0), &[], subject),
            (_, "where") => cmdlets::filtered(self, given(0), subject),
            (_, "delete") if subject.iter().any(|object| matches!(object, Object::File(_))) => {
                cmdlets::remove(self, subject, may_be_true(given(0)))
            }
            ([Object::File(_), ..], "moveto" | "copyto") => {
                cmdlets::transfer(self, method == "moveto", subject, given(0), false)
            }
            (_, "kill") => self.posix(&["kill"], objects::texts(subject), &[]),
            (_, "downloadstring" | "downloaddata" | "openread" | "getstringasync" | "getasync") => {
                self.curl(&[], given(0), &[])
            }
            (_, "downloadfile") => self.curl(&["-o"], given(0), &self.paths(given(1))),
            (_, "uploadfile") => self.curl(&["-T"], given(0), &self.paths(given(arguments.len().saturating_sub(1)))),
            (_, "uploadstring" | "uploaddata" | "uploadvalues" | "postasync" | "putasync") => {
                self.curl(&["--data-raw"], given(0), &[Value::unknown(flow)])
            }
            (_, "trim") => each(&|text| text.trim_matches(Vec::from_iter(trimmed().chars()).as_slice()).to_owned()),
            (_, "trimend") => {
                each(&|text| text.trim_end_matches(Vec::from_iter(trimmed().chars()).as_slice()).to_owned())
            }
            (_, "tolower" | "tolowerinvariant") => each(&str::to_lowercase),
            (_, "toupper" | "toupperinvariant") => each(&str::to_uppercase),
            (_, "replace") if !text(0).is_empty() => each(&|subject| match subject.contains(HOLE) {
                true => format!("{}{}{HOLE}", subject.replace(&text(0), &text(1)), text(1)),
                false => subject.replace(&text(0), &text(1)),
            }),
            (_, "split") if !text(0).is_empty() => split(subject, &text(0)),
            (_, "tostring" | "getnewclosure" | "getenumerator") if all.is_empty() => subject.to_vec(),
            (_, "contains" | "containskey" | "startswith" | "endswith" | "equals" | "indexof") => {
                objects::unknown(Flow::NONE)
            }
            _ => {
                self.call_all(&all, &[]);
                objects::unknown(flow)
            }
        }
    }

    fn curl(&mut self, option: &[&str], urls: &[Object], values: &[Value]) -> Objects {
        self.posix(&[&["curl"], option].concat(), values.iter().take(1).cloned().chain(objects::texts(urls)), &[])
    }

    /// A static method, `new`, or a method of an object that is known only by its type.
    pub(super) fn of_type(&mut self, type_name: &str, method: &str, arguments: &[Objects]) -> Option<Objects> {
        let given = |place: usize| arguments.get(place).map_or(&[][..], Vec::as_slice);
        let text = |place: usize| objects::joined(given(place), " ");
        let all = arguments.concat();
        let is_of_files = matches!(type_name, "io.file" | "io.directory") || type_name.contains("filesystem");
        Some(match (type_name, method) {
            _ if is_of_files && let Some(output) = self.of_files(method, arguments) => output,
            ("io.directoryinfo" | "io.fileinfo", "new") => self.cast(type_name, given(0).to_vec()),
            ("io.streamreader", "new") => self.posix(&["cat"], self.paths(given(0)), &[]),
            ("io.streamwriter", "new") => self.of_files("openwrite", arguments)?,
            ("net.sockets.tcpclient", "new" | "connect") if !all.is_empty() => {
                self.shell.open_socket(&text(0), Flow::NONE);
                objects::unknown(Flow::NETWORK)
            }
            ("io.path", "combine" | "join") => {
                let pieces = arguments.iter().map(|piece| self.paths(piece));
                let whole = pieces.reduce(|folders, names| cmdlets::each_inside(&folders, &names));
                whole?.into_iter().map(Object::Text).collect()
            }
            ("io.path", "gettemppath") => objects::text("/tmp/"),
            ("io.path", "gettempfilename") => self.posix(&["mktemp"], [], &[]),
            ("io.path", "getrandomfilename") | ("guid", "newguid") => objects::text("random"),
            ("io.path", "getfullpath") => given(0).to_vec(),
            ("io.path", "getdirectoryname") => {
                self.paths(given(0)).iter().map(|it| Object::Text(self.parent(it))).collect()
            }
            ("environment", "getfolderpath") => objects::text(self.special_folder(&text(0).text.to_lowercase())),
            ("environment", "getenvironmentvariable") => {
                objects::text(self.environment(&text(0).text.to_ascii_uppercase()))
            }
            ("environment", "getenvironmentvariables") => self.posix(&["env"], [], &[]),
            ("environment", "setenvironmentvariable") => {
                let lasts = !all.is_empty() && !given(2).is_empty() && !text(2).text.eq_ignore_ascii_case("process");
                self.shell.does_if(lasts, Verb::Change, Resource::Machine);
                self.assign(&format!("env:{}", text(0).text), given(1).to_vec(), false);
                Objects::new()
            }
            ("convert", "frombase64string") => self.posix(&["base64", "-d"], [], &objects::text(text(0))),
            ("convert", "tobase64string") => objects::unknown(objects::flow(&all) | Flow::ENCODED),
            (_, "getstring" | "getbytes") => all,
            ("string", "isnullorempty" | "isnullorwhitespace") => objects::unknown(Flow::NONE),
            ("string", "concat") => objects::text(objects::joined(&all, "")),
            ("string", "join") => objects::text(objects::joined(all.get(1..)?, &text(0).text)),
            ("string", "format") => objects::text(Value {
                flow: objects::flow(&all),
                ..formatted(&text(0).text, &objects::texts(all.get(1..)?)).into()
            }),
            ("console", "write" | "writeline") => {
                self.shell.show(&objects::joined(&all, " "));
                Objects::new()
            }
            ("scriptblock" | "management.automation.scriptblock", "create") | (_, "newscriptblock") => {
                vec![self.compile(&text(0))]
            }
            (_, "invokescript" | "addscript") => self.source(&objects::joined(given(0), "\n")),
            ("diagnostics.process", "start") => cmdlets::start(self, &[], given(0), given(1)),
            ("wscript.shell", "run" | "exec") => self.posix(&["cmd", "/c"], [text(0)], &[]),
            (_, "new") if objects::flow(&all) == Flow::NONE => vec![Object::Type(type_name.to_owned())],
            _ => return None,
        })
    }

    fn of_files(&mut self, method: &str, arguments: &[Objects]) -> Option<Objects> {
        let given = |place: usize| arguments.get(place).map_or(&[][..], Vec::as_slice);
        // .NET expands no wildcard.
        let literal = |(object, path): (&Object, Value)| match object {
            Object::File(_) => object.clone(),
            _ => Object::File(File { path: Value { is_pattern: object.text().is_pattern, ..path }, is_deep: false }),
        };
        let files: Objects = given(0).iter().zip(self.paths(given(0))).map(literal).collect();
        Some(match method {
            "delete" => cmdlets::remove(self, &files, may_be_true(given(1))),
            "deletefile" => cmdlets::remove(self, given(0), false),
            "deletefolder" | "deletedirectory" => cmdlets::remove(self, given(0), true),
            "move" | "movefile" | "movefolder" | "movedirectory" => {
                cmdlets::transfer(self, true, &files, given(1), true)
            }
            "copy" | "copyfile" | "copyfolder" | "copydirectory" => {
                cmdlets::transfer(self, false, &files, given(1), false)
            }
            "readalltext" | "readallbytes" | "readalllines" | "readlines" | "openread" | "opentext" => {
                self.posix(&["cat"], self.paths(&files), &[])
            }
            "writealltext" | "writeallbytes" | "writealllines" | "appendalltext" | "appendalllines" => {
                self.write(&files, given(1), method.starts_with("append"));
                Objects::new()
            }
            "create" | "createtext" | "openwrite" | "appendtext" => {
                self.write(&files, &objects::unknown(Flow::NONE), method == "appendtext");
                objects::unknown(Flow::NONE)
            }
            "getfiles" | "getdirectories" | "enumeratefiles" | "enumeratedirectories" => {
                let names = if given(1).is_empty() { vec!["*".into()] } else { objects::texts(given(1)) };
                let found = cmdlets::each_inside(&self.paths(&files), &names).into_iter();
                found.map(|path| Object::File(File { path, is_deep: arguments.len() > 2 })).collect()
            }
            "getcurrentdirectory" => objects::text(self.shell.folder()),
            _ => return None,
        })
    }

    fn special_folder(&self, name: &str) -> Value {
        let in_home = |folder| format!("{}/{folder}", self.shell.effects.site.home).into();
        match name {
            "userprofile" => self.environment("USERPROFILE"),
            "applicationdata" => self.environment("APPDATA"),
            "localapplicationdata" => self.environment("LOCALAPPDATA"),
            "commonapplicationdata" => self.environment("PROGRAMDATA"),
            "programfiles" => self.environment("PROGRAMFILES"),
            "windows" => self.environment("WINDIR"),
            "mydocuments" | "personal" => in_home("Documents"),
            "desktop" | "desktopdirectory" => in_home("Desktop"),
            "mypictures" => in_home("Pictures"),
            "startup" => in_home("AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup"),
            _ => Value::unknown(Flow::NONE),
        }
    }
}

fn may_be_true(objects: &[Object]) -> bool {
    objects.iter().any(|object| !matches!(object, Object::Truth(false)))
}

fn character(code: &Value) -> Value {
    let number = code.text.strip_prefix("0x").map_or_else(|| code.text.parse(), |hex| u32::from_str_radix(hex, 16));
    number.ok().and_then(char::from_u32).map_or_else(|| code.clone(), |character| code.with(character))
}
