//! Turns results into tagged values, for the types that a test can spell.

use crate::Json;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub trait Plain {
    fn encode(&self) -> Json;
}

pub fn scalar(tag: &str, value: Json) -> Json {
    Json::object(vec![("t", Json::of(tag)), ("v", value)])
}

pub fn list(items: Vec<Json>) -> Json {
    Json::object(vec![("t", Json::of("list")), ("items", Json::List(items))])
}

pub fn variant(kind: &str, name: &str, items: Vec<Json>) -> Json {
    let (kind, name) = (Json::of(kind), Json::of(name));
    Json::object(vec![("t", Json::of("variant")), ("type", kind), ("name", name), ("items", Json::List(items))])
}

pub fn record(kind: &str, fields: Vec<(&str, Json)>) -> Json {
    let fields = fields.into_iter().map(|(name, value)| Json::List(vec![Json::of(name), value])).collect();
    Json::object(vec![("t", Json::of("record")), ("fields", Json::List(fields)), ("type", Json::of(kind))])
}

/// Hashed collections have no order of their own.
fn sorted(items: impl Iterator<Item = Json>) -> Vec<Json> {
    let mut items: Vec<Json> = items.collect();
    items.sort_by_cached_key(Json::to_string);
    items
}

fn map<'a, K: Plain + 'a, V: Plain + 'a>(entries: impl Iterator<Item = (&'a K, &'a V)>) -> Json {
    let pairs = sorted(entries.map(|(key, value)| Json::List(vec![key.encode(), value.encode()])));
    Json::object(vec![("t", Json::of("map")), ("entries", Json::List(pairs))])
}

macro_rules! plain {
    ($([$($generics:tt)*] $kind:ty),+ => |$it:ident| $body:expr) => {
        $(impl<$($generics)*> Plain for $kind {
            fn encode(&self) -> Json {
                let $it = self;
                $body
            }
        })+
    };
}

plain!([] i8, [] i16, [] i32, [] i64, [] i128, [] isize, [] u8, [] u16, [] u32, [] u64, [] u128, [] usize
    => |it| scalar("int", Json::Text(it.to_string())));
plain!([] f32, [] f64 => |it| scalar("float", Json::Text(format!("{it:?}").replace("inf", "Infinity"))));
plain!([] bool => |it| scalar("bool", Json::Bool(*it)));
plain!([] () => |_it| Json::object(vec![("t", Json::of("unit"))]));
plain!([] str, [] String, [] char => |it| scalar("str", Json::Text(it.to_string())));
plain!([] std::path::Path, [] std::path::PathBuf, [] std::ffi::OsStr, [] std::ffi::OsString
    => |it| it.to_string_lossy().encode());
plain!([T: Plain + ?Sized] &T, [T: Plain + ?Sized] &mut T, [T: Plain + ?Sized] Box<T>,
    [T: Plain + ?Sized] std::rc::Rc<T>, [T: Plain + ?Sized] std::sync::Arc<T>,
    [T: Plain + ToOwned + ?Sized] Cow<'_, T> => |it| T::encode(it));
plain!([T: Plain] [T], [T: Plain] Vec<T>, [T: Plain] VecDeque<T>, [T: Plain] BTreeSet<T>,
    [T: Plain, const N: usize] [T; N] => |it| list(it.iter().map(T::encode).collect()));
plain!([T: Plain] HashSet<T> => |it| list(sorted(it.iter().map(T::encode))));
plain!([K: Plain, V: Plain] HashMap<K, V>, [K: Plain, V: Plain] BTreeMap<K, V> => |it| map(it.iter()));
plain!([T: Plain] Option<T> => |it| match it {
    Some(value) => variant("Option", "Some", vec![value.encode()]),
    None => Json::object(vec![("t", Json::of("null"))]),
});
plain!([T: Plain, E: Plain] Result<T, E> => |it| match it {
    Ok(value) => variant("Result", "Ok", vec![value.encode()]),
    Err(error) => variant("Result", "Err", vec![error.encode()]),
});
plain!([A: Plain] (A,) => |it| list(vec![it.0.encode()]));
plain!([A: Plain, B: Plain] (A, B) => |it| list(vec![it.0.encode(), it.1.encode()]));
plain!([A: Plain, B: Plain, C: Plain] (A, B, C) => |it| list(vec![it.0.encode(), it.1.encode(), it.2.encode()]));
plain!([A: Plain, B: Plain, C: Plain, D: Plain] (A, B, C, D)
    => |it| list(vec![it.0.encode(), it.1.encode(), it.2.encode(), it.3.encode()]));
plain!([] std::cmp::Ordering => |it| variant("Ordering", &format!("{it:?}"), vec![]));
plain!([T: Plain] std::ops::Range<T> => |it| variant("Range", "..", vec![it.start.encode(), it.end.encode()]));
plain!([T: Plain] std::ops::RangeInclusive<T>
    => |it| variant("Range", "..=", vec![it.start().encode(), it.end().encode()]));
plain!([] Duration => |it| span("Duration", "new", *it));
plain!([] SystemTime => |it| match it.duration_since(UNIX_EPOCH) {
    Ok(after) => span("SystemTime", "+", after),
    Err(before) => span("SystemTime", "-", before.duration()),
});

fn span(kind: &str, name: &str, length: Duration) -> Json {
    variant(kind, name, vec![length.as_secs().encode(), length.subsec_nanos().encode()])
}
