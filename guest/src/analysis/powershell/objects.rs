//! What flows through a pipeline. A list stands both for an array and for the values that one thing may have.

use std::rc::Rc;

use crate::model::value::{Flow, HOLE, Value};
use crate::syntax::powershell::tree::Block;

pub type Objects = Vec<Object>;

#[derive(Clone)]
pub enum Object {
    Text(Value),
    Truth(bool),
    File(File),
    /// By key, in lower case. It holds no other table.
    Table(Rc<[(String, Objects)]>),
    /// With the sources of its text's unknown parts.
    Script(Rc<Block>, Flow),
    /// A .NET type, or an object of it.
    Type(String),
}

/// A file, or with a pattern all that match it.
#[derive(Clone)]
pub struct File {
    pub path: Value,
    /// The last piece of the path is sought at every depth.
    pub is_deep: bool,
}

impl Object {
    pub fn unknown(flow: Flow) -> Self {
        Self::Text(Value::unknown(flow))
    }

    pub fn file(path: Value) -> Self {
        Self::File(File { path, is_deep: false })
    }

    pub fn text(&self) -> Value {
        match self {
            Self::Text(text) | Self::File(File { path: text, .. }) => text.clone(),
            Self::Truth(truth) => if *truth { "True" } else { "False" }.into(),
            Self::Table(entries) => {
                let mut text = Value::from(HOLE.to_string());
                entries.iter().for_each(|(_, objects)| text.push(&joined(objects, " ")));
                text
            }
            Self::Script(..) => "{}".into(),
            Self::Type(_) => HOLE.to_string().into(),
        }
    }

    pub fn flow(&self) -> Flow {
        match self {
            Self::Text(text) | Self::File(File { path: text, .. }) => text.flow,
            Self::Table(entries) => entries.iter().fold(Flow::NONE, |all, (_, objects)| all | flow(objects)),
            Self::Truth(_) | Self::Script(..) | Self::Type(_) => Flow::NONE,
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(own), Self::Text(its)) => own == its,
            (Self::File(own), Self::File(its)) => own.path == its.path && own.is_deep == its.is_deep,
            (Self::Truth(own), Self::Truth(its)) => own == its,
            (Self::Table(own), Self::Table(its)) => Rc::ptr_eq(own, its),
            (Self::Script(own, _), Self::Script(its, _)) => Rc::ptr_eq(own, its),
            (Self::Type(own), Self::Type(its)) => own == its,
            _ => false,
        }
    }
}

impl File {
    /// Its folder, and its name or pattern.
    pub fn split(&self) -> (Value, &str) {
        let (folder, name) = self.path.text.rsplit_once('/').unwrap_or((".", &self.path.text));
        (super::paths::of(&self.path.with(if folder.is_empty() { "/" } else { folder })), name)
    }

    pub fn named(&self, name: &str) -> Object {
        let path = super::paths::inside(&self.split().0, &name.into());
        Object::File(Self { path, is_deep: self.is_deep })
    }
}

pub fn table(entries: impl IntoIterator<Item = (String, Objects)>) -> Object {
    let flat = |object: Object| if matches!(object, Object::Table(_)) { Object::Text(object.text()) } else { object };
    Object::Table(entries.into_iter().map(|(key, objects)| (key, objects.into_iter().map(flat).collect())).collect())
}

pub fn flow(objects: &[Object]) -> Flow {
    objects.iter().fold(Flow::NONE, |flow, object| flow | object.flow())
}

pub fn unknown(flow: Flow) -> Objects {
    vec![Object::unknown(flow)]
}

pub fn text(text: impl Into<Value>) -> Objects {
    vec![Object::Text(text.into())]
}

pub fn texts(objects: &[Object]) -> Vec<Value> {
    objects.iter().map(Object::text).collect()
}

pub fn joined(objects: &[Object], separator: &str) -> Value {
    Value::join(&texts(objects), separator)
}

/// A line for each.
pub fn as_file(objects: &[Object]) -> Value {
    let mut content = joined(objects, "\n");
    content.text.extend((!objects.is_empty()).then_some('\n'));
    content
}

pub fn lines(output: &Value) -> Objects {
    let lines: Objects = output.lines().map(Object::Text).collect();
    if lines.is_empty() && output.flow != Flow::NONE { text(output.clone()) } else { lines }
}

/// Roughly, in bytes.
pub fn size(objects: &[Object]) -> usize {
    let own = |object: &Object| match object {
        Object::Text(text) | Object::File(File { path: text, .. }) => text.text.len(),
        Object::Table(entries) => entries.iter().map(|(key, objects)| key.len() + 32 + size(objects)).sum(),
        Object::Type(name) => name.len(),
        Object::Truth(_) | Object::Script(..) => 0,
    };
    objects.iter().map(|object| own(object) + 32).sum()
}
