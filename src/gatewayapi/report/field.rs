//! The path to a field, and readers that name it in their faults.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use super::fault::{Fault, UNSUPPORTED_VALUE};
use super::message::shorten;
use crate::api::crd::IntOrString;
use crate::ir::{Millis, Path, Text};

const METHODS: [&str; 9] =
    ["GET", "HEAD", "POST", "PUT", "DELETE", "CONNECT", "OPTIONS", "TRACE", "PATCH"];
pub const ANY_POSITIVE: RangeInclusive<i64> = 1..=i32::MAX as i64;

/// The path to a field. It costs nothing until a fault prints it.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    parent: Option<&'a Field<'a>>,
    name: &'static str,
    index: Option<usize>,
}

pub const SPEC: &Field = &Field { parent: None, name: "spec", index: None };

impl<'a> Field<'a> {
    pub fn key(&'a self, name: &'static str) -> Self {
        Self { parent: Some(self), name, index: None }
    }

    /// The items of the list called `name`, each with its path.
    pub fn each<'t, T>(
        &'a self,
        name: &'static str,
        items: &'t [T],
    ) -> impl Iterator<Item = (Self, &'t T)> {
        let path = move |index| Self { parent: Some(self), name, index: Some(index) };
        items.iter().enumerate().map(move |(index, item)| (path(index), item))
    }

    pub fn fault(&self, reason: &'static str, problem: impl Display) -> Fault {
        Fault::new(reason, format_args!("{self}: {problem}")).about(self)
    }

    pub fn unsupported(&self, problem: impl Display) -> Fault {
        self.fault(UNSUPPORTED_VALUE, problem)
    }

    /// `problem` completes the sentence "the value …".
    pub fn refuse(&self, value: &str, problem: impl Display) -> Fault {
        self.unsupported(format_args!("the value {:?} {problem}", shorten(value, 80)))
    }

    pub fn parse<T, E: Display>(
        &self,
        value: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<T, Fault> {
        parse(value).map_err(|problem| self.refuse(value, problem))
    }

    pub fn parse_optional<T, E: Display>(
        &self,
        value: &Option<String>,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Fault> {
        value.as_ref().map(|value| self.parse(value, parse)).transpose()
    }

    pub fn parse_each<T, E: Display>(
        &self,
        name: &'static str,
        values: &[String],
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Vec<T>, Fault> {
        self.each(name, values).map(|(at, value)| at.parse(value, &parse)).collect()
    }

    pub fn number<T: TryFrom<i64>>(
        &self,
        value: impl Into<i64>,
        range: std::ops::RangeInclusive<i64>,
    ) -> Result<T, Fault> {
        let value = value.into();
        T::try_from(value).ok().filter(|_| range.contains(&value)).ok_or_else(|| {
            let (least, most) = range.into_inner();
            self.unsupported(format_args!("the value {value} must be from {least} to {most}"))
        })
    }

    pub fn port(&self, value: i32) -> Result<crate::ir::Port, Fault> {
        let number: u16 = self.number(value, 1..=65535)?;
        Ok(number.try_into().unwrap_or(crate::ir::Port::MIN))
    }

    pub fn required<'t, T>(&self, value: &'t Option<T>) -> Result<&'t T, Fault> {
        value.as_ref().ok_or_else(|| self.unsupported("is missing; set it"))
    }

    /// Refuses the first of these fields that is set.
    pub fn forbid(&self, fields: &[(&'static str, bool)], why: impl Display) -> Result<(), Fault> {
        match fields.iter().find(|(_, is_set)| *is_set) {
            Some((name, _)) => Err(self.key(name).unsupported(format_args!("{why}; remove it"))),
            None => Ok(()),
        }
    }
}

impl Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(parent) = self.parent {
            write!(f, "{parent}.")?;
        }
        f.write_str(self.name)?;
        self.index.map_or(Ok(()), |index| write!(f, "[{index}]"))
    }
}

pub fn method(text: &str) -> Result<Text, &'static str> {
    match METHODS.contains(&text) {
        true => Text::new(text),
        false => Err("must be an HTTP method in capitals, such as GET"),
    }
}

/// A policy may also name a method that Gateway API does not list.
pub fn any_method(text: &str) -> Result<Text, &'static str> {
    let is_upper_case = text.bytes().all(|byte| byte.is_ascii_uppercase());
    if is_upper_case { some_text(text) } else { Err("must be a method in upper case, such as GET") }
}

/// Requests are normalised before they are matched, so no other path could ever match.
pub fn normal_path(text: &str) -> Result<Path, &'static str> {
    let path = Path::new(text)?;
    let dotted = text.split('/').any(|segment| segment == "." || segment == "..");
    match dotted || ["//", "%2f", "%2F"].iter().any(|bad| text.contains(bad)) {
        true => Err("must not contain //, %2F, or a segment that is . or .."),
        false => Ok(path),
    }
}

impl Field<'_> {
    /// A list of from one to `most` items.
    pub fn listed<'t, T>(&self, items: &'t [T], most: usize) -> Result<&'t [T], Fault> {
        match items.len() {
            0 => Err(self.unsupported("is empty; add an item or remove the field")),
            count if count > most => {
                Err(self.unsupported(format_args!("may have at most {most} items")))
            }
            _ => Ok(items),
        }
    }

    pub fn at_most<T>(&self, items: &[T], most: usize) -> Result<(), Fault> {
        if items.is_empty() { Ok(()) } else { self.listed(items, most).map(drop) }
    }

    pub fn optional_list<'t, T>(
        &self,
        items: &'t Option<Vec<T>>,
        most: usize,
    ) -> Result<&'t [T], Fault> {
        match items.as_deref() {
            None | Some([]) => Ok(&[]),
            Some(items) => self.listed(items, most),
        }
    }

    /// Reads the optional field `name`, which is told its own path.
    pub fn optional<S, T>(
        &self,
        name: &'static str,
        spec: &Option<S>,
        read: impl FnOnce(&Field, &S) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        spec.as_ref().map(|spec| read(&self.key(name), spec)).transpose()
    }

    pub fn count(
        &self,
        name: &'static str,
        value: Option<i32>,
        range: RangeInclusive<i64>,
    ) -> Result<Option<u32>, Fault> {
        self.optional(name, &value, |at, value| at.number(*value, range))
    }

    pub fn duration(
        &self,
        name: &'static str,
        text: &Option<String>,
    ) -> Result<Option<Millis>, Fault> {
        self.key(name).parse_optional(text, Millis::parse)
    }

    pub fn positive_duration(
        &self,
        name: &'static str,
        text: &Option<String>,
    ) -> Result<Option<Millis>, Fault> {
        self.key(name).parse_optional(text, positive_duration)
    }

    pub fn size<T: TryFrom<i64>>(
        &self,
        name: &'static str,
        value: &Option<IntOrString>,
        range: RangeInclusive<i64>,
    ) -> Result<Option<T>, Fault> {
        self.optional(name, value, |at, value| match value {
            IntOrString::Int(bytes) => at.number(*bytes, range),
            IntOrString::String(text) => at.number(at.parse(text, bytes)?, range),
        })
    }
}

pub fn positive_duration(text: &str) -> Result<Millis, &'static str> {
    Some(Millis::parse(text)?).filter(|time| time.get() > 0).ok_or("must be longer than 0")
}

pub fn some_text(text: &str) -> Result<Text, &'static str> {
    if text.is_empty() { Err("must not be empty") } else { Text::new(text) }
}

fn bytes(text: &str) -> Result<i64, &'static str> {
    let (digits, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let factor = match unit {
        "" => Some(1),
        "k" => Some(1000),
        "M" => Some(1_000_000),
        "G" => Some(1_000_000_000),
        "Ki" => Some(1 << 10),
        "Mi" => Some(1 << 20),
        "Gi" => Some(1 << 30),
        _ => None,
    };
    let count = digits.parse::<i64>().ok().zip(factor);
    count
        .and_then(|(count, factor)| count.checked_mul(factor))
        .ok_or("must be a size, such as 10Mi")
}
