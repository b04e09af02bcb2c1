use std::fmt::{self, Display, Write};
use std::iter::Peekable;
use std::str::Chars;

#[derive(Clone, PartialEq)]
pub enum Json {
    Null,
    Bool(bool),
    Number(usize),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn parse(text: &str) -> Option<Json> {
        value(&mut text.chars().peekable())
    }

    pub fn object(members: Vec<(&str, Json)>) -> Json {
        Json::Object(members.into_iter().map(|(key, value)| (key.to_string(), value)).collect())
    }

    pub fn of(text: &str) -> Json {
        Json::Text(text.to_string())
    }

    pub fn get(&self, key: &str) -> &Json {
        match self {
            Json::Object(members) => members.iter().find(|(name, _)| name == key).map_or(&Json::Null, |m| &m.1),
            _ => &Json::Null,
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Json::Text(text) => text,
            _ => "",
        }
    }

    pub fn number(&self) -> Option<usize> {
        match self {
            Json::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn list(&self) -> &[Json] {
        match self {
            Json::List(items) => items,
            _ => &[],
        }
    }

    pub fn is_true(&self) -> bool {
        *self == Json::Bool(true)
    }

    /// The kind of a tagged value.
    pub fn tag(&self) -> &str {
        self.get("t").text()
    }

    /// The name of a tagged variant.
    pub fn name(&self) -> &str {
        self.get("name").text()
    }

    /// A part of a tagged list, variant or record.
    pub fn part(&self, index: usize) -> &Json {
        let field = self.get("fields").list().get(index).and_then(|pair| pair.list().get(1));
        field.or_else(|| self.get("items").list().get(index)).unwrap_or(&Json::Null)
    }
}

fn value(input: &mut Peekable<Chars>) -> Option<Json> {
    match *input.peek()? {
        '"' => text(input),
        '[' => sequence(input, ']', value).map(Json::List),
        '{' => sequence(input, '}', member).map(Json::Object),
        _ => {
            let word: String = std::iter::from_fn(|| input.next_if(|c| !",]}".contains(*c))).collect();
            Some(match word.as_str() {
                "true" => Json::Bool(true),
                "false" => Json::Bool(false),
                other => other.parse().map_or(Json::Null, Json::Number),
            })
        }
    }
}

fn member(input: &mut Peekable<Chars>) -> Option<(String, Json)> {
    let Json::Text(key) = text(input)? else { return None };
    input.next();
    Some((key, value(input)?))
}

fn sequence<T>(input: &mut Peekable<Chars>, end: char, item: fn(&mut Peekable<Chars>) -> Option<T>) -> Option<Vec<T>> {
    input.next();
    let mut items = Vec::new();
    while input.next_if_eq(&end).is_none() {
        input.next_if_eq(&',');
        items.push(item(input)?);
    }
    Some(items)
}

/// A text with half a surrogate pair is no Rust string, and reads as null.
fn text(input: &mut Peekable<Chars>) -> Option<Json> {
    input.next();
    let (mut text, mut is_valid) = (String::new(), true);
    loop {
        match input.next()? {
            '"' => return Some(if is_valid { Json::Text(text) } else { Json::Null }),
            '\\' => match input.next()? {
                'n' => text.push('\n'),
                'r' => text.push('\r'),
                't' => text.push('\t'),
                'b' => text.push('\x08'),
                'f' => text.push('\x0c'),
                'u' => {
                    let digits: String = input.by_ref().take(4).collect();
                    let decoded = char::from_u32(u32::from_str_radix(&digits, 16).ok()?);
                    is_valid &= decoded.is_some();
                    text.extend(decoded);
                }
                other => text.push(other),
            },
            other => text.push(other),
        }
    }
}

fn quote(text: &str, out: &mut fmt::Formatter) -> fmt::Result {
    out.write_char('"')?;
    for c in text.chars() {
        match c {
            '"' | '\\' | '\0'..='\x1f' => write!(out, "\\u{:04x}", c as u32)?,
            _ => out.write_char(c)?,
        }
    }
    out.write_char('"')
}

impl Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let comma = |index: usize| if index == 0 { "" } else { "," };
        match self {
            Json::Null => out.write_str("null"),
            Json::Bool(value) => write!(out, "{value}"),
            Json::Number(value) => write!(out, "{value}"),
            Json::Text(text) => quote(text, out),
            Json::List(items) => {
                out.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(out, "{}{item}", comma(index))?;
                }
                out.write_char(']')
            }
            Json::Object(members) => {
                out.write_char('{')?;
                for (index, (key, item)) in members.iter().enumerate() {
                    write!(out, "{}\"{key}\":{item}", comma(index))?;
                }
                out.write_char('}')
            }
        }
    }
}
