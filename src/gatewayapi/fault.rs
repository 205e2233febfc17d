//! What is wrong, in which field, and the conditions that say so.

use std::fmt::{self, Display};

use super::verdict::{Condition, Serving};

pub const INVALID: &str = "Invalid";
pub const UNSUPPORTED_VALUE: &str = "UnsupportedValue";

/// A message that carries its condition's reason.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fault {
    pub reason: &'static str,
    pub message: String,
}

impl Fault {
    pub fn new(reason: &'static str, message: impl Display) -> Self {
        Self { reason, message: shorten(&message.to_string(), 2048) }
    }

    pub fn undecodable(reason: &'static str, defect: &str) -> Self {
        Self::new(reason, format_args!("{defect}; correct this field"))
    }

    pub fn internal() -> Self {
        let message = "Gatewright failed while translating this object, and has set it aside; \
                       please report this with the controller's log";
        Self::new("InternalError", message)
    }

    pub fn because(&self, reason: &'static str) -> Self {
        Self { reason, message: self.message.clone() }
    }

    /// One fault that has the first one's reason and the first few messages.
    pub fn join<'a>(faults: impl IntoIterator<Item = &'a Fault>) -> Option<Self> {
        let mut faults = faults.into_iter();
        let Self { reason, mut message } = faults.next()?.clone();
        for fault in faults.by_ref().take(4) {
            message = format!("{message}. {}", fault.message);
        }
        match faults.count() {
            0 => Some(Self { reason, message }),
            more => Some(Self { reason, message: format!("{message}. And {more} more") }),
        }
    }

    pub fn condition(&self, r#type: &'static str, status: bool) -> Condition {
        Condition { r#type, status, reason: self.reason, message: self.message.clone().into() }
    }

    pub fn not_serving(&self, reason: &'static str) -> Serving {
        Serving::Invalid { reason, message: self.message.as_str().into() }
    }
}

pub fn accepted(fault: Option<&Fault>) -> Condition {
    summary("Accepted", "The configuration is accepted", fault)
}

pub fn resolved_refs(fault: Option<&Fault>) -> Condition {
    summary("ResolvedRefs", "All references are resolved", fault)
}

fn summary(r#type: &'static str, message: &'static str, fault: Option<&Fault>) -> Condition {
    match fault {
        Some(fault) => fault.condition(r#type, false),
        None => Condition { r#type, status: true, reason: r#type, message: message.into() },
    }
}

fn shorten(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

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
        Fault::new(reason, format_args!("{self}: {problem}"))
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
