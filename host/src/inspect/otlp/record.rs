//! One event as a line of OTLP JSON. Names are OpenTelemetry's where it has one, and otherwise start with `doberman.`.

use serde::Serialize;

use super::cursor::{self, Cursor};
use crate::state::feed::{Event, Gap, Kind};
use crate::state::labels::Labels;
use crate::state::store::decisions::Logged;

/// A `LogsData` message that holds one record.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Line<'a> {
    resource_logs: [ResourceLogs<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ResourceLogs<'a> {
    resource: &'a Resource,
    scope_logs: [ScopeLogs; 1],
}

/// What all records of one repository share.
#[derive(Serialize)]
pub struct Resource {
    attributes: Attributes,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ScopeLogs {
    scope: Scope,
    log_records: [Record; 1],
}

#[derive(Serialize)]
struct Scope {
    name: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    time_unix_nano: String,
    severity_number: u8,
    severity_text: &'static str,
    event_name: &'static str,
    body: Value,
    attributes: Attributes,
}

#[derive(Default, Serialize)]
struct Attributes(Vec<Attribute>);

#[derive(Serialize)]
struct Attribute {
    key: &'static str,
    value: Value,
}

#[derive(Serialize)]
enum Value {
    #[serde(rename = "stringValue")]
    Text(String),
    #[serde(rename = "boolValue")]
    Truth(bool),
    /// In decimal, since JSON's numbers have too few bits.
    #[serde(rename = "intValue")]
    Integer(String),
    #[serde(rename = "arrayValue")]
    List { values: Vec<Value> },
}

type Severity = (u8, &'static str);
const INFO: Severity = (9, "INFO");
const WARN: Severity = (13, "WARN");
const ERROR: Severity = (17, "ERROR");

impl Resource {
    pub fn new(labels: &Labels, user: &str) -> Self {
        let mut attributes = Attributes::default();
        attributes.text("service.name", Some("doberman"));
        attributes.text("service.version", Some(env!("CARGO_PKG_VERSION")));
        attributes.text("vcs.repository.name", Some(&labels.repository));
        attributes.text("doberman.checkout", Some(&labels.checkout));
        attributes.text("host.name", Some(&labels.machine));
        attributes.text("user.name", Some(user));
        Self { attributes }
    }
}

impl<'a> Line<'a> {
    pub fn new(resource: &'a Resource, event: &Event, cursor: &Cursor) -> Self {
        let mut attributes = Attributes::default();
        let (event_name, (severity_number, severity_text), body, uid) = match &event.kind {
            Kind::Decision(row) => ("doberman.decision", attributes.describe(row), decided(row), &row.action_id),
            Kind::Outcome(row) => ("doberman.outcome", attributes.describe(row), ended(row), &event.link),
            Kind::Gap(gap) => {
                let (severity, body) = attributes.describe_gap(gap);
                ("doberman.gap", severity, body.to_owned(), &event.link)
            }
        };
        attributes.text("log.record.uid", Some(uid));
        attributes.text(cursor::ATTRIBUTE, Some(&cursor.to_string()));
        let time_unix_nano = event.at.max(0).unsigned_abs().saturating_mul(1000).to_string();
        let body = Value::Text(body);
        let log_records = [Record { time_unix_nano, severity_number, severity_text, event_name, body, attributes }];
        let scope_logs = [ScopeLogs { scope: Scope { name: "doberman" }, log_records }];
        Self { resource_logs: [ResourceLogs { resource, scope_logs }] }
    }
}

impl Attributes {
    fn describe(&mut self, row: &Logged) -> Severity {
        self.text("doberman.verdict", Some(&row.verdict));
        self.text("security_rule.name", row.explanations.first().map(|first| first.rule.as_str()));
        self.text("security_rule.version", row.policy_version.as_deref());
        self.list("doberman.rules", row.explanations.iter().map(|said| &said.rule));
        self.list("doberman.reason_codes", row.codes.iter());
        self.text("gen_ai.agent.name", row.agent.as_deref());
        self.text("gen_ai.conversation.id", row.session.as_deref());
        self.text("doberman.action.id", Some(&row.action_id));
        self.text("doberman.action.type", row.action_type.as_deref());
        self.text("doberman.path_class", row.path_class.as_deref());
        self.text("doberman.risk", row.risk.as_deref());
        self.text("doberman.role", row.role.as_deref());
        self.text("doberman.auth.result", row.auth_result.as_deref());
        self.text("doberman.auth.path", row.auth_path.as_deref());
        self.add("doberman.auth.human_confirmed", row.human_confirmed.map(|it| Value::Truth(it != 0)));
        match (row.verdict.as_str(), row.auth_result.as_deref()) {
            ("BLOCK", _) => ERROR,
            ("PASS", result) if result != Some("blocked") => INFO,
            _ => WARN,
        }
    }

    fn describe_gap(&mut self, gap: &Gap) -> (Severity, &'static str) {
        let (kind, severity, body) = match gap {
            Gap::Pruned { decisions } => {
                self.add("doberman.gap.decisions", Some(Value::Integer(decisions.to_string())));
                ("pruned", INFO, "Decisions were deleted from the local log.")
            }
            Gap::Restored => ("restored", WARN, "The local log was lost, and came back from its copy."),
            Gap::Resealed => ("resealed", WARN, "The local log was accepted as it is, and sealed afresh."),
            Gap::Break => ("break", ERROR, "The local log was cut off, replaced or forged."),
        };
        self.text("doberman.gap.kind", Some(kind));
        (severity, body)
    }

    fn text(&mut self, key: &'static str, text: Option<&str>) {
        self.add(key, text.map(|text| Value::Text(text.to_owned())));
    }

    fn list<'a>(&mut self, key: &'static str, texts: impl Iterator<Item = &'a String>) {
        let values: Vec<Value> = texts.cloned().map(Value::Text).collect();
        self.add(key, (!values.is_empty()).then_some(Value::List { values }));
    }

    fn add(&mut self, key: &'static str, value: Option<Value>) {
        self.0.extend(value.map(|value| Attribute { key, value }));
    }
}

fn subject(row: &Logged) -> String {
    format!("{} {}", row.verdict, row.action_type.as_deref().unwrap_or("call"))
}

fn decided(row: &Logged) -> String {
    row.explanations.first().map_or_else(|| subject(row), |first| format!("{}: {}", subject(row), first.why))
}

fn ended(row: &Logged) -> String {
    format!("{} ended as {}", subject(row), row.auth_result.as_deref().unwrap_or("unknown"))
}
