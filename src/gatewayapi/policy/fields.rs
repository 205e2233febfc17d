//! Readers for the kinds of field that our own CRDs share.

use std::ops::RangeInclusive;

use crate::api::crd::IntOrString;
use crate::gatewayapi::fault::{Fault, Field};
use crate::ir::{Millis, Text};

pub const ANY_POSITIVE: RangeInclusive<i64> = 1..=i32::MAX as i64;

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
