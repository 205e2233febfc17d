//! Regular expressions that Envoy's RE2 accepts.

use std::{ops::Deref, sync::Arc};

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Regex(Arc<str>);

impl Regex {
    /// The largest RE2 program that a proxy's bootstrap lets it run.
    pub const MAX_PROGRAM_SIZE: u32 = 10_000;

    /// The error completes the sentence "the value …".
    pub fn new(pattern: &str) -> Result<Self, String> {
        regex_syntax::parse(pattern)
            .map_err(|error| format!("is not a regular expression: {error}"))?;
        Ok(Self(pattern.into()))
    }

    /// A pattern that matches `text` literally.
    pub fn escape(text: &str) -> String {
        regex_syntax::escape(text)
    }
}

impl Deref for Regex {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
