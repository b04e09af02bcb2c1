//! Turns tagged values into arguments. `None` refuses the step, as the compiler would refuse its test.

use crate::slots::Slots;
use crate::{Json, Plain};
use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::ffi::{OsStr, OsString};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub trait Make: Sized + 'static {
    const IS_COPY: bool = false;

    /// From a literal.
    fn build(_: &Json, _: &mut Slots) -> Option<Self> {
        None
    }

    /// From a literal or an earlier result.
    fn obtain(value: &Json, slots: &mut Slots) -> Option<Self> {
        match value.get("step").number() {
            Some(step) => slots.take(step),
            None => Self::build(value, slots),
        }
    }

    fn duplicate(&self) -> Option<Self> {
        None
    }
}

pub fn make<T: Make>(value: &Json, slots: &mut Slots) -> Option<T> {
    T::obtain(value, slots)
}

fn lend<T: Make>(value: &Json, slots: &mut Slots, mutable: bool) -> Option<&'static mut T> {
    match value.get("step").number() {
        Some(step) => slots.lend(step, mutable),
        None => make(value, slots).map(|made| slots.hold(made)),
    }
}

fn text(value: &Json) -> Option<&str> {
    match value.get("v") {
        Json::Text(text) => Some(text),
        _ => None,
    }
}

/// A text stands for its bytes.
fn items<T: Make, C: FromIterator<T>>(value: &Json, slots: &mut Slots) -> Option<C> {
    match value.tag() {
        "str" => text(value)?.bytes().map(|byte| make(&byte.encode(), slots)).collect(),
        _ => value.get("items").list().iter().map(|item| make(item, slots)).collect(),
    }
}

fn entries<K: Make, V: Make, C: FromIterator<(K, V)>>(value: &Json, slots: &mut Slots) -> Option<C> {
    let pairs = value.get("entries").list().iter().map(Json::list);
    pairs.map(|pair| Some((make(&pair[0], slots)?, make(&pair[1], slots)?))).collect()
}

macro_rules! made {
    ($([$($generics:tt)*] $kind:ty),+ => |$value:ident, $slots:ident| $body:expr) => {
        $(impl<$($generics)*> Make for $kind {
            fn obtain($value: &Json, $slots: &mut Slots) -> Option<Self> {
                $body
            }
        })+
    };
}

made!([] i8, [] i16, [] i32, [] i64, [] i128, [] isize, [] u8, [] u16, [] u32, [] u64, [] u128, [] usize,
    [] f32, [] f64, [] char, [] String, [] PathBuf, [] OsString => |v, _s| text(v)?.parse().ok());
made!([] bool => |v, _s| Some(v.get("v").is_true()));
made!([] () => |_v, _s| Some(()));
made!([T: Make] &'static T => |v, s| lend(v, s, false).map(|it| &*it));
made!([T: Make] &'static mut T => |v, s| lend(v, s, true));
made!([] &'static str => |v, s| make::<&String>(v, s).map(String::as_str));
made!([] &'static Path => |v, s| make::<&PathBuf>(v, s).map(PathBuf::as_path));
made!([] &'static OsStr => |v, s| make::<&OsString>(v, s).map(OsString::as_os_str));
made!([T: Make] &'static [T] => |v, s| make::<&Vec<T>>(v, s).map(Vec::as_slice));
made!([T: Make] &'static mut [T] => |v, s| make::<&mut Vec<T>>(v, s).map(Vec::as_mut_slice));
made!([] std::str::Chars<'static> => |v, s| make(v, s).map(str::chars));
made!([T: Make] std::vec::IntoIter<T> => |v, s| make(v, s).map(Vec::into_iter));
made!([] Cow<'static, str>, [] Box<str> => |v, s| make::<&str>(v, s).map(Self::from));
made!([T: Make] Box<T>, [T: Make] std::rc::Rc<T>, [T: Make] std::sync::Arc<T> => |v, s| make(v, s).map(Self::new));
made!([T: Make] Vec<T>, [T: Make] VecDeque<T>, [T: Make + Ord] BTreeSet<T>, [T: Make + Eq + Hash] HashSet<T>
    => |v, s| items::<T, _>(v, s));
made!([T: Make, const N: usize] [T; N] => |v, s| make::<Vec<T>>(v, s)?.try_into().ok());
made!([K: Make + Eq + Hash, V: Make] HashMap<K, V>, [K: Make + Ord, V: Make] BTreeMap<K, V> => |v, s| entries(v, s));
made!([T: Make] Option<T> => |v, s| if v.tag() == "null" { Some(None) } else { make(v.part(0), s).map(Some) });
made!([T: Make, E: Make] Result<T, E>
    => |v, s| if v.name() == "Ok" { make(v.part(0), s).map(Ok) } else { make(v.part(0), s).map(Err) });
made!([A: Make] (A,) => |v, s| Some((make(v.part(0), s)?,)));
made!([A: Make, B: Make] (A, B) => |v, s| Some((make(v.part(0), s)?, make(v.part(1), s)?)));
made!([A: Make, B: Make, C: Make] (A, B, C)
    => |v, s| Some((make(v.part(0), s)?, make(v.part(1), s)?, make(v.part(2), s)?)));
made!([A: Make, B: Make, C: Make, D: Make] (A, B, C, D)
    => |v, s| Some((make(v.part(0), s)?, make(v.part(1), s)?, make(v.part(2), s)?, make(v.part(3), s)?)));
made!([T: Make] std::ops::Range<T> => |v, s| make(v, s).map(|(start, end)| start..end));
made!([T: Make] std::ops::RangeInclusive<T> => |v, s| make(v, s).map(|(start, end)| start..=end));
made!([] Duration => |v, s| make(v, s).map(|(seconds, nanos)| Duration::new(seconds, nanos)));
made!([] SystemTime => |v, s| UNIX_EPOCH.checked_add(make(v, s)?));
made!([] Ordering => |v, _s| [Ordering::Less, Ordering::Equal, Ordering::Greater]
    .into_iter()
    .find(|it| format!("{it:?}") == v.name()));
