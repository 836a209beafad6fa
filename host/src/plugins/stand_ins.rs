//! Inert answers to the WASI imports that a language's standard library brings along.
//!
//! Each follows from the function's type, whatever the WASI version: time stands at zero, random
//! bytes are zeros, lists of folders and variables are empty, output is dropped, and all else fails.

use wasmtime::component::types::{ComponentFunc, ComponentItem, Type};
use wasmtime::component::{Component, Linker, Resource, ResourceType, Val};
use wasmtime::{Result, StoreContextMut, bail, ensure};

use super::limits::Usage;

/// The most bytes that a plugin may write, or draw, at once.
const CHUNK: u64 = 4096;

/// Every resource: a handle to nothing.
struct Inert;

type Context<'a> = StoreContextMut<'a, Usage>;

pub fn define(linker: &mut Linker<Usage>, component: &Component) -> Result<()> {
    let engine = component.engine();
    for (interface, import) in component.component_type().imports(engine) {
        let (true, ComponentItem::ComponentInstance(items)) = (interface.starts_with("wasi:"), import.ty) else {
            bail!("it imports `{interface}`, and a plugin gets no capability");
        };
        let mut instance = linker.instance(interface)?;
        for (name, item) in items.exports(engine) {
            match item.ty {
                ComponentItem::Resource(_) => instance.resource(name, ResourceType::host::<Inert>(), |_, _| Ok(()))?,
                ComponentItem::ComponentFunc(_) => {
                    let function = name.to_owned();
                    instance.func_new(name, move |mut context, signature, arguments, results| {
                        answer(&mut context, &function, &signature, arguments, results)
                    })?;
                }
                _ => {}
            }
        }
    }
    Ok(())
}

fn answer(
    context: &mut Context,
    function: &str,
    signature: &ComponentFunc,
    arguments: &[Val],
    results: &mut [Val],
) -> Result<()> {
    context.data_mut().count_host_call()?;
    ensure!(!function.starts_with("exit"), "the plugin exited");
    arguments.iter().try_for_each(|argument| release(context, argument))?;
    for (result, kind) in results.iter_mut().zip(signature.results()) {
        *result = match (function, arguments, &kind) {
            ("get-random-bytes" | "get-insecure-random-bytes", [Val::U64(length)], _) => {
                Val::List(vec![Val::U8(0); CHUNK.min(*length) as usize])
            }
            // Whatever is waited for is ready.
            ("poll", [Val::List(waited)], _) => Val::List((0..).take(waited.len()).map(Val::U32).collect()),
            ("[method]pollable.ready", ..) => Val::Bool(true),
            (_, _, Type::Result(kind)) if function.starts_with("[method]output-stream.") => {
                Val::Result(Ok(kind.ok().map(|_| Box::new(Val::U64(CHUNK)))))
            }
            _ => nothing(context, &kind)?,
        };
    }
    Ok(())
}

/// A call may not return while the host still holds a borrowed handle.
fn release(context: &mut Context, argument: &Val) -> Result<()> {
    match argument {
        Val::Resource(handle) => handle.resource_drop(context),
        Val::List(items) => items.iter().try_for_each(|item| release(context, item)),
        _ => Ok(()),
    }
}

/// The emptiest value of a type, or its failure if it has one.
fn nothing(context: &mut Context, kind: &Type) -> Result<Val> {
    Ok(match kind {
        Type::Bool => Val::Bool(false),
        Type::U8 => Val::U8(0),
        Type::U16 => Val::U16(0),
        Type::U32 => Val::U32(0),
        Type::U64 => Val::U64(0),
        Type::S32 => Val::S32(0),
        Type::S64 => Val::S64(0),
        Type::String => Val::String(String::new()),
        Type::List(_) => Val::List(Vec::new()),
        Type::Option(_) => Val::Option(None),
        Type::Flags(_) => Val::Flags(Vec::new()),
        Type::Enum(cases) => Val::Enum(cases.names().take(1).collect()),
        Type::Variant(variant) => {
            Val::Variant(variant.cases().filter(|case| case.ty.is_none()).map(|case| case.name).take(1).collect(), None)
        }
        Type::Tuple(tuple) => Val::Tuple(tuple.types().map(|kind| nothing(context, &kind)).collect::<Result<_>>()?),
        Type::Record(record) => Val::Record(
            record
                .fields()
                .map(|field| Ok((field.name.to_owned(), nothing(context, &field.ty)?)))
                .collect::<Result<_>>()?,
        ),
        Type::Result(result) => {
            Val::Result(Err(result.err().map(|kind| nothing(context, &kind).map(Box::new)).transpose()?))
        }
        Type::Own(_) => Val::Resource(Resource::<Inert>::new_own(0).try_into_resource_any(context)?),
        _ => bail!("no WASI function returns such a type"),
    })
}
