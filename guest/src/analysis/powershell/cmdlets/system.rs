//! Cmdlets that run code, start and stop processes, and use the network.

use super::{Cmdlet, Names, cmdlet};
use crate::analysis::powershell::Session;
use crate::analysis::powershell::arguments::{Bound, Given};
use crate::analysis::powershell::objects::{self, Object, Objects};
use crate::model::effects::{Access, Transfer};
use crate::model::operation::{Resource, Verb};
use crate::model::value::{Flow, Value};
use crate::syntax::cmd;

#[rustfmt::skip]
const REQUESTING: Names = &[
    "method", "body", "form", "infile", "outfile", "headers", "contenttype", "timeoutsec", "useragent", "token", "authentication",
    "proxy", "maximumredirection", "websession", "sessionvariable", "source", "destination",
];
#[rustfmt::skip]
const STARTING: Names = &[
    "args", "workingdirectory", "verb", "windowstyle", "redirectstandardoutput", "redirectstandarderror", "redirectstandardinput",
    "environment",
];
const RUNNING: Names = &["argumentlist", "args", "computername", "session", "name", "filepath", "expression"];
const MAILING: Names = &["to", "from", "subject", "body", "attachments", "smtpserver", "port"];
const QUERYING: Names = &["serverinstance", "database", "inputfile", "connectionstring", "username", "password"];

#[rustfmt::skip]
pub(super) const CMDLETS: &[Cmdlet] = &[
    cmdlet(&["invoke-expression", "iex"], &["command"], &[], &[], evaluate),
    cmdlet(&["invoke-command", "icm", "start-job", "sajb", "start-threadjob", "measure-command"], &["scriptblock"], RUNNING, &[], run_block),
    cmdlet(&["start-process", "start", "saps", "invoke-item", "ii"], &["filepath", "argumentlist"], STARTING, &["wait", "passthru"], start_process),
    cmdlet(&["import-module", "ipmo"], &["name"], &[], &[], import),
    cmdlet(&["get-command", "gcm"], &["name"], &["commandtype", "module"], &[], |_, bound, _| bound.get("name").to_vec()),
    cmdlet(&["set-alias", "sal", "new-alias", "nal"], &["name", "value"], &["scope"], &[], alias),
    cmdlet(&["set-variable", "sv", "new-variable", "nv"], &["name", "value"], &["scope", "option"], &[], set_variable),
    cmdlet(&["new-object"], &["typename", "argumentlist"], &["comobject", "property"], &[], new_object),
    cmdlet(&["set-executionpolicy"], &["executionpolicy", "scope"], &[], &[], set_policy),
    cmdlet(&["new-guid"], &[], &[], &[], |_, _, _| objects::text("random")),
    cmdlet(&["get-process", "gps", "ps"], &["name"], &["id"], &[], |_, bound, input| processes(bound, input)),
    cmdlet(&["stop-process", "spps", "kill"], &["id"], &["name", "processname", "inputobject"], &["passthru"], stop),
    cmdlet(&["get-nettcpconnection"], &["localaddress", "localport"], &["state"], &[], connections),
    cmdlet(&["invoke-webrequest", "iwr", "invoke-restmethod", "irm"], &["uri"], REQUESTING, &["usebasicparsing"], request),
    cmdlet(&["start-bitstransfer"], &["source", "destination"], &[], &[], request),
    cmdlet(&["send-mailmessage"], &[], MAILING, &[], mail),
    cmdlet(&["invoke-sqlcmd"], &["query"], QUERYING, &[], query),
];

fn evaluate(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let code = [input, bound.get("command")].concat();
    session.call_all(&code, &[]);
    session.source(&objects::joined(&code, "\n"))
}

fn run_block(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let given: Vec<Given> = bound.any(&["argumentlist", "args"]).into_iter().map(|it| Given::Value(vec![it])).collect();
    let mut output = Objects::new();
    for script in bound.any(&["scriptblock", "expression"]) {
        if !session.has_fuel() {
            return output;
        }
        // A block that is not known is code that is not known.
        let script =
            if let Object::Text(text) = &script { session.compile(&Value::unknown(text.flow)) } else { script };
        output.extend(session.perhaps(false, |session| session.call(&script, given.clone(), input)));
    }
    if let Some(path) = session.paths(bound.get("filepath")).first() {
        output.extend(session.script_file(path, given, input));
    }
    output
}

fn start_process(session: &mut Session, bound: &Bound, _: &[Object]) -> Objects {
    let is_raised = bound.text("verb").is_some_and(|verb| verb.text.eq_ignore_ascii_case("runas"));
    let outer = session.shell.folder().to_owned();
    session.paths(bound.get("workingdirectory")).iter().for_each(|folder| session.shell.change_folder(folder));
    let wrapper: Names = if is_raised { &["sudo"] } else { &[] };
    let output = start(session, wrapper, bound.get("filepath"), &bound.any(&["argumentlist", "args"]));
    session.shell.change_folder(&outer.into());
    match bound.get("redirectstandardoutput") {
        [] => session.shell.show(&objects::joined(&output, "\n")),
        files => session.write(files, &output, false),
    }
    session.write(bound.get("redirectstandarderror"), &[], false);
    objects::unknown(Flow::OWN_JOB)
}

/// The arguments are joined into one line, which the program splits again.
pub fn start(session: &mut Session, wrapper: Names, programs: &[Object], arguments: &[Object]) -> Objects {
    let line = objects::joined(arguments, " ");
    let words: Objects = cmd::words(&line.text).into_iter().map(|word| Object::Text(line.with(word))).collect();
    let mut output = Objects::new();
    for program in objects::texts(programs) {
        let mut all =
            wrapper.iter().map(|&word| Object::Text(word.into())).chain([Object::Text(program)]).chain(words.clone());
        if let Some(first) = all.next().filter(|_| session.shell.spend(line.text.len())) {
            output.extend(session.program(&first.text(), &[Given::Value(all.collect())], &[]));
        }
    }
    output
}

fn import(session: &mut Session, bound: &Bound, _: &[Object]) -> Objects {
    for path in session.paths(bound.get("name")).iter().filter(|path| path.text.contains('/')) {
        session.script_file(path, Vec::new(), &[]);
    }
    Objects::new()
}

fn alias(session: &mut Session, bound: &Bound, _: &[Object]) -> Objects {
    session.aliases.extend(bound.text("name").map(|name| name.text.to_lowercase()).zip(bound.text("value")));
    Objects::new()
}

fn set_variable(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    if let Some(name) = bound.text("name") {
        session.assign(&name.text.to_lowercase(), [input, bound.get("value")].concat(), false);
    }
    Objects::new()
}

fn set_policy(session: &mut Session, bound: &Bound, _: &[Object]) -> Objects {
    let is_passing = bound.text("scope").is_some_and(|scope| scope.text.eq_ignore_ascii_case("process"));
    session.shell.does_if(!is_passing, Verb::Change, Resource::Machine);
    Objects::new()
}

fn new_object(session: &mut Session, bound: &Bound, _: &[Object]) -> Objects {
    let name = bound.text("comobject").or_else(|| bound.text("typename")).unwrap_or_default().text.to_lowercase();
    let arguments: Vec<Objects> = bound.get("argumentlist").iter().map(|argument| vec![argument.clone()]).collect();
    let made = session.of_type(name.trim_start_matches("system."), "new", &arguments);
    let made = made.unwrap_or_else(|| objects::unknown(objects::flow(bound.get("argumentlist"))));
    if bound.get("property").is_empty() { made } else { bound.get("property").to_vec() }
}

/// Each by its id or its name, as `kill` is given it.
fn processes(bound: &Bound, input: &[Object]) -> Objects {
    let picked = [input, &bound.any(&["id", "name", "processname", "inputobject"])].concat();
    if picked.is_empty() { objects::unknown(Flow::NONE) } else { picked }
}

fn stop(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    session.posix(&["kill"], objects::texts(&processes(bound, input)), &[])
}

fn connections(session: &mut Session, bound: &Bound, _: &[Object]) -> Objects {
    let ports = objects::joined(bound.get("localport"), ",");
    session.posix(&["lsof", "-t", "-i"], [Value::join([&":".into(), &ports], "")], &[])
}

fn request(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let mut words: Vec<Value> = Vec::new();
    let mut add =
        |option: &str, values: Vec<Value>| words.extend(values.into_iter().flat_map(|value| [option.into(), value]));
    add("-X", bound.text("method").map(|method| method.with(method.text.to_ascii_uppercase())).into_iter().collect());
    add("-H", objects::texts(&bound.any(&["headers", "token", "credential"])));
    add("-T", session.paths(bound.get("infile")));
    add("-o", session.paths(&bound.any(&["outfile", "destination"])));
    // Without a method, a body becomes the query.
    let body = objects::texts(&[input, &bound.any(&["body", "form"])].concat());
    let is_query = !body.is_empty() && !bound.has("method");
    add("--data-raw", body);
    // A form sends the content of each file in it.
    let fields =
        bound.get("form").iter().flat_map(|form| if let Object::Table(entries) = form { &**entries } else { &[] });
    let files = fields.flat_map(|(_, objects)| objects).filter(|object| matches!(object, Object::File(_)));
    add("-T", files.map(Object::text).collect());
    words.extend(is_query.then(|| "-G".into()).into_iter().chain(objects::texts(&bound.any(&["uri", "source"]))));
    session.posix(&["curl"], words, &[])
}

fn mail(session: &mut Session, bound: &Bound, input: &[Object]) -> Objects {
    let attached = session.paths(&[input, bound.get("attachments")].concat());
    let flow = session.shell.touch_all(Access::Read, &attached) | objects::flow(&bound.any(&["subject", "body"]));
    objects::texts(bound.get("to")).iter().for_each(|to| _ = session.shell.effects.send(Transfer::Upload, to, flow));
    Objects::new()
}

fn query(session: &mut Session, bound: &Bound, _: &[Object]) -> Objects {
    let options = [("-S", "serverinstance"), ("-d", "database"), ("-i", "inputfile"), ("-Q", "query")];
    let words = options.into_iter().filter_map(|(option, name)| Some([option.into(), bound.text(name)?])).flatten();
    session.posix(&["sqlcmd"], words, &[])
}
