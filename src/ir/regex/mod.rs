//! Regular expressions that Envoy's RE2 accepts.
//!
//! Envoy runs RE2 in its Latin-1 mode, so both pattern and text are bytes: `.` matches one byte,
//! `é` in a pattern is two, and `(?i)` folds ASCII only.

mod class;
mod cursor;
#[cfg(test)]
pub(super) mod envoy;
mod outline;
mod parse;
mod piece;
mod start;
#[cfg(test)]
mod tests;

use std::ops::{Deref, Range};
use std::sync::Arc;

use serde::Serialize;

pub use self::start::literal_start;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(transparent)]
pub struct Regex {
    pattern: Arc<str>,
    #[serde(skip)]
    program_size: u32,
}

/// A byte that a pattern spells out, other than in a class or between `\Q` and `\E`.
pub struct RegexLiteral {
    pub byte: u8,
    /// Where it is in the pattern, with its backslash if it has one.
    pub span: Range<usize>,
    pub is_repeated: bool,
}

impl Regex {
    /// The largest RE2 program that a proxy's bootstrap lets it run.
    pub const MAX_PROGRAM_SIZE: u32 = 10_000;

    /// The error completes the sentence "the value …".
    pub fn new(pattern: &str) -> Result<Self, String> {
        if pattern.is_empty() {
            return Err("is an empty regular expression; write ^$ to match empty text".into());
        }
        match parse::measure(pattern) {
            Ok(program_size) => Ok(Self { pattern: pattern.into(), program_size }),
            Err(fault) => Err(format!(
                "is not an RE2 regular expression that Envoy takes: at character {}, {}",
                pattern.char_indices().take_while(|(offset, _)| *offset <= fault.offset).count(),
                fault.problem
            )),
        }
    }

    /// No less than the number of instructions that RE2 compiles it to.
    pub fn program_size(&self) -> u32 {
        self.program_size
    }

    /// A pattern that matches `text` literally.
    pub fn escape(text: &str) -> String {
        // It puts a backslash before ASCII punctuation only, which RE2 always reads as a literal.
        regex_syntax::escape(text)
    }

    /// How many groups capture, not counting the whole match.
    pub fn capture_count(&self) -> usize {
        parse::parse(self).map_or(0, |parsed| parsed.captures)
    }

    /// In the order in which they are written.
    pub fn literals(&self) -> Vec<RegexLiteral> {
        parse::literals(self)
    }

    /// Whether Envoy would match the whole of `text`. Compiles the pattern on each call.
    pub fn is_full_match(&self, text: &str) -> bool {
        self.compile().is_some_and(|regex| regex.is_match(text.as_bytes()))
    }

    /// Succeeds for every `Regex`: the limits on size and depth are within the `regex` crate's.
    pub(crate) fn compile(&self) -> Option<regex::bytes::Regex> {
        let lowered = parse::parse(self).ok()?.whole.lowered;
        regex::bytes::RegexBuilder::new(&format!(r"\A{lowered}\z"))
            .unicode(false)
            .nest_limit(4 * piece::MAX_DEPTH)
            .build()
            .ok()
    }
}

impl Deref for Regex {
    type Target = str;

    fn deref(&self) -> &str {
        &self.pattern
    }
}
