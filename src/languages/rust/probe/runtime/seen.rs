//! Reads a value of any type by the type's name. A trait would need bounds, which generic code lacks and which steer
//! inference. No type of a user's can pass for one of these, since its name begins with its crate's.

use std::any::type_name;
use std::mem::size_of_val;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Seen<'a> {
    Unknown,
    Int(i128),
    Byte(u8),
    Char(char),
    Float(f64),
    Text(&'a [u8]),
}

impl Seen<'_> {
    pub(crate) fn integer(self) -> Option<i128> {
        match self {
            Seen::Int(number) => Some(number),
            Seen::Byte(byte) => Some(byte.into()),
            _ => None,
        }
    }
}

#[inline(always)]
pub(crate) fn see<T: ?Sized>(value: &T) -> Seen<'_> {
    // SAFETY: the name and the size are those of the value at the address.
    unsafe { read(type_name::<T>(), value as *const T as *const u8, size_of_val(value)) }
}

unsafe fn read<'a>(name: &str, at: *const u8, size: usize) -> Seen<'a> {
    macro_rules! as_a {
        ($type:ty) => {
            &*(at as *const $type)
        };
    }
    macro_rules! int {
        ($type:ty) => {
            i128::try_from(*as_a!($type)).map_or(Seen::Unknown, Seen::Int)
        };
    }
    macro_rules! inside {
        ($type:ty) => {
            as_a!(Option<$type>).as_ref().map_or(Seen::Unknown, see)
        };
    }
    match name {
        "u8" => Seen::Byte(*at),
        "u16" => int!(u16),
        "u32" => int!(u32),
        "u64" => int!(u64),
        "u128" => int!(u128),
        "usize" => int!(usize),
        "i8" => int!(i8),
        "i16" => int!(i16),
        "i32" => int!(i32),
        "i64" => int!(i64),
        "i128" => int!(i128),
        "isize" => int!(isize),
        "f32" => Seen::Float((*as_a!(f32)).into()),
        "f64" => Seen::Float(*as_a!(f64)),
        "char" => Seen::Char(*as_a!(char)),
        "str" | "[u8]" => Seen::Text(std::slice::from_raw_parts(at, size)),
        "&str" => Seen::Text(as_a!(&str).as_bytes()),
        "&[u8]" => Seen::Text(as_a!(&[u8])),
        "alloc::string::String" => Seen::Text(as_a!(String).as_bytes()),
        "alloc::vec::Vec<u8>" => Seen::Text(as_a!(Vec<u8>)),
        "core::option::Option<char>" => inside!(char),
        "core::option::Option<&char>" => inside!(&char),
        "core::option::Option<u8>" => inside!(u8),
        "core::option::Option<&u8>" => inside!(&u8),
        "core::option::Option<&str>" => inside!(&str),
        _ => match name.strip_prefix('&') {
            Some(inner) if size == std::mem::size_of::<usize>() => {
                // The size of what it points to is unknown, so a further reference is followed only where it is named above.
                read(inner.strip_prefix("mut ").unwrap_or(inner), *as_a!(*const u8), 0)
            }
            Some(_) => Seen::Unknown,
            None => match name.strip_prefix("[u8; ").and_then(|rest| rest.strip_suffix(']')?.parse().ok()) {
                Some(length) => Seen::Text(std::slice::from_raw_parts(at, length)),
                None => Seen::Unknown,
            },
        },
    }
}

/// Puts a number in the place of another, cut to its type. Any other type is left alone.
#[inline(always)]
pub(crate) fn overwrite<T>(place: &mut T, number: Seen) {
    // SAFETY: the name is that of the value at the address.
    unsafe { write(type_name::<T>(), place as *mut T as *mut u8, number) }
}

unsafe fn write(name: &str, at: *mut u8, number: Seen) {
    macro_rules! store {
        ($value:ident as $($type:ty)*) => {
            $(if name == stringify!($type) {
                *(at as *mut $type) = $value as $type;
            })*
        };
    }
    match number {
        Seen::Int(value) => {
            store!(value as u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
        }
        Seen::Float(value) => {
            store!(value as f32 f64);
        }
        _ => {}
    }
}
