//! What a part of a pattern costs RE2, and what it means in the `regex` crate's syntax.
//!
//! RE2's flattened program has an instruction for each byte range, assertion and end of a capture,
//! and a jump for each branch that leads to a shared place. Sizes here count every branch as such
//! a jump and take no credit for RE2's optimisations, so they err upwards.

use regex_syntax::hir::ClassBytes;

use super::Regex;

/// RE2 has no such limit, but the `regex` crate compiles by recursion.
pub const MAX_DEPTH: u32 = 64;
const MAX_COPIES: u32 = 1000;
/// The instructions that fail, match, and skip text in an unanchored search.
const FIXED_SIZE: u32 = 8;

pub type Built = Result<Piece, &'static str>;

#[derive(Default)]
pub struct Piece {
    pub lowered: String,
    size: u32,
    /// The largest product of nested repeat counts, or 0 without any.
    copies: u32,
    depth: u32,
}

impl Piece {
    pub fn class(class: &ClassBytes) -> Self {
        let ranges: String =
            class.iter().map(|r| format!(r"\x{:02x}-\x{:02x}", r.start(), r.end())).collect();
        let lowered =
            if ranges.is_empty() { r"[^\x00-\xff]".into() } else { format!("[{ranges}]") };
        Self { lowered, ..Self::ranges(class.ranges().len()) }
    }

    /// The size of a class with this many ranges, and not its meaning.
    pub fn ranges(count: usize) -> Self {
        Self { size: count.max(1) as u32, ..Self::default() }
    }

    pub fn assertion(lowered: &str) -> Self {
        Self { lowered: lowered.into(), size: 1, ..Self::default() }
    }

    pub fn program_size(&self) -> u32 {
        self.size + FIXED_SIZE
    }

    pub fn then(mut self, next: Self) -> Built {
        self.lowered += &next.lowered;
        self.size += next.size;
        self.copies = self.copies.max(next.copies);
        self.depth = self.depth.max(next.depth);
        self.checked()
    }

    /// Ends one alternative; what follows is the next.
    pub fn or(mut self) -> Built {
        self.lowered.push('|');
        self.size += 3;
        self.checked()
    }

    pub fn group(self, captures: bool) -> Built {
        let size = self.size.max(1) + if captures { 2 } else { 0 };
        Self { lowered: format!("(?:{})", self.lowered), size, depth: self.depth + 1, ..self }
            .checked()
    }

    /// Greed is left out, as it cannot change whether the whole text matches.
    pub fn repeat(self, min: u32, max: Option<u32>) -> Built {
        if max.is_some_and(|max| max < min) {
            return Err("the repeat's minimum is above its maximum");
        }
        let count = max.unwrap_or(min).max(1);
        let copies = count.saturating_mul(self.copies.max(1));
        if copies > MAX_COPIES {
            return Err("a repeat count, times those nested in it, may be 1000 at most");
        }
        // Nothing else leads to the start of an optional class, so only the way out is a jump.
        let jumps_per_option = if self.depth == 0 { 1 } else { 2 };
        let (jumps, lowered) = match max {
            Some(max) => ((max - min) * jumps_per_option, format!("{{{min},{max}}}")),
            None => (4, format!("{{{min},}}")),
        };
        let size = self.size * count + jumps;
        Self { lowered: self.lowered + &lowered, size, copies, depth: self.depth + 1 }.checked()
    }

    fn checked(self) -> Built {
        if self.program_size() > Regex::MAX_PROGRAM_SIZE {
            Err("the pattern grows too large; shorten it, or use + or * in place of large counts")
        } else if self.depth > MAX_DEPTH {
            Err("groups and repeats nest too deeply; remove some")
        } else {
            Ok(self)
        }
    }
}
