//! What a condition says, along with the structure that tools need so as not to parse it.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use crate::api::ObjectId;

const MAX_CHARACTERS: usize = 2048;
const SEPARATOR: &str = ". ";

/// A text that names one problem or several, one after the other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Message {
    text: Cow<'static, str>,
    /// Empty if the text is about no field, as is one that says that all is well.
    marks: Vec<Mark>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Mark {
    /// Where a problem begins in the text.
    start: usize,
    field: Option<String>,
    cause: Option<ObjectId>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Problem<'a> {
    pub text: &'a str,
    /// Of the object whose status has the message, such as `spec.rules[0].name`.
    pub field: Option<&'a str>,
    /// Another object, whose own fault this follows from.
    pub cause: Option<&'a ObjectId>,
}

impl Message {
    pub fn new(text: impl Display) -> Self {
        Self { text: shorten(&text.to_string(), MAX_CHARACTERS).into(), marks: Vec::new() }
    }

    pub fn about(mut self, field: impl Display) -> Self {
        self.first_mark().field = Some(field.to_string());
        self
    }

    pub fn caused_by(mut self, cause: &ObjectId) -> Self {
        self.first_mark().cause = Some(cause.clone());
        self
    }

    fn first_mark(&mut self) -> &mut Mark {
        if self.marks.is_empty() {
            self.marks.push(Mark::default());
        }
        &mut self.marks[0]
    }

    /// This one's problems, and then those of `next`.
    pub fn and(&self, next: &Self) -> Self {
        let (mut both, mut next) = (self.clone(), next.clone());
        both.first_mark();
        next.first_mark();
        let offset = self.text.len() + SEPARATOR.len();
        both.marks.extend(next.marks.into_iter().map(|it| Mark { start: it.start + offset, ..it }));
        Self { text: format!("{self}{SEPARATOR}{}", next.text).into(), marks: both.marks }
    }

    /// Adds words before the first problem and after the last.
    pub fn between(&self, before: &str, after: impl Display) -> Self {
        let text = Self::new(format_args!("{before}{self}{after}")).text;
        let mut marks = self.marks.clone();
        for mark in marks.iter_mut().skip(1) {
            mark.start += before.len();
        }
        marks.retain(|mark| mark.start + '…'.len_utf8() < text.len() || mark.start == 0);
        Self { text, marks }
    }

    pub fn problems(&self) -> Vec<Problem<'_>> {
        if self.marks.is_empty() {
            return vec![Problem { text: self, field: None, cause: None }];
        }
        let ends = self.marks[1..].iter().map(|next| next.start - SEPARATOR.len());
        let spans = self.marks.iter().zip(ends.chain([self.text.len()]));
        Vec::from_iter(spans.map(|(Mark { start, field, cause }, end)| Problem {
            text: &self.text[*start..end],
            field: field.as_deref(),
            cause: cause.as_ref(),
        }))
    }
}

impl From<&'static str> for Message {
    fn from(text: &'static str) -> Self {
        Self { text: text.into(), marks: Vec::new() }
    }
}

impl Deref for Message {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// A stamp covers what a status shows, which is the text alone.
impl Hash for Message {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

pub fn shorten(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(message: &Message) -> Vec<(&str, Option<&str>)> {
        message.problems().iter().map(|it| (it.text, it.field)).collect()
    }

    #[test]
    fn a_value_that_looks_like_a_second_problem_stays_in_its_own() {
        let first = Message::new("spec.a: \"x. spec.b\" is wrong").about("spec.a");
        let both = first.and(&"so is all".into()).between("Dropped: ", "; mend it");
        assert_eq!(
            parts(&both),
            [
                ("Dropped: spec.a: \"x. spec.b\" is wrong", Some("spec.a")),
                ("so is all; mend it", None)
            ]
        );
    }

    #[test]
    fn a_problem_that_is_cut_off_goes_with_its_text() {
        for length in MAX_CHARACTERS - 8..=MAX_CHARACTERS {
            let long = Message::new("é".repeat(length)).about("spec.a");
            let cut = long.and(&Message::new("ééééé").about("spec.b")).between("> ", "");
            let texts = Vec::from_iter(parts(&cut).into_iter().map(|(text, _)| text));
            assert_eq!(texts.join(SEPARATOR), *cut);
        }
    }
}
