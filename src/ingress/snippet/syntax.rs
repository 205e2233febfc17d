//! Splits nginx's config into directives.

use std::{iter::Peekable, str::Chars};

const MAX_BYTES: usize = 64 << 10;
const MAX_DEPTH: usize = 8;

#[derive(Debug, PartialEq)]
pub struct Directive {
    /// Its name, then its arguments, without their quotes.
    pub words: Vec<String>,
    pub block: Option<Vec<Directive>>,
}

/// The error completes the sentence "the value …".
pub fn parse(text: &str) -> Result<Vec<Directive>, &'static str> {
    if text.len() > MAX_BYTES {
        return Err("must be at most 64 KiB");
    }
    block(&mut text.chars().peekable(), 0)
}

fn block(text: &mut Peekable<Chars>, depth: usize) -> Result<Vec<Directive>, &'static str> {
    let (mut directives, mut words) = (Vec::new(), Vec::new());
    loop {
        match text.next() {
            None | Some('}') if !words.is_empty() => {
                return Err("holds a script, or lacks a ; after a directive");
            }
            None if depth == 0 => return Ok(directives),
            Some('}') if depth > 0 => return Ok(directives),
            None | Some('}') => return Err("has braces that do not match"),
            Some(';' | '{') if words.is_empty() => return Err("has a stray ; or {"),
            Some('{') if depth == MAX_DEPTH => return Err("is nested too deeply"),
            Some(end @ (';' | '{')) => {
                let block = (end == '{').then(|| block(text, depth + 1)).transpose()?;
                directives.push(Directive { words: std::mem::take(&mut words), block });
            }
            Some('#') => while text.next_if(|c| *c != '\n').is_some() {},
            Some(space) if space.is_ascii_whitespace() => {}
            Some(first) => words.push(word(first, text)?),
        }
    }
}

fn word(first: char, text: &mut Peekable<Chars>) -> Result<String, &'static str> {
    let quote = Some(first).filter(|c| matches!(c, '"' | '\''));
    let mut word = String::new();
    let mut next = if quote.is_some() { text.next() } else { Some(first) };
    loop {
        match next {
            None if quote.is_some() => return Err("has a quote that is not closed"),
            end if end == quote => return Ok(word),
            Some('\\') => match text.next() {
                Some(escaped @ ('"' | '\'' | '\\')) => word.push(escaped),
                Some('n') => word.push('\n'),
                Some('r') => word.push('\r'),
                Some('t') => word.push('\t'),
                other => word.extend(['\\'].into_iter().chain(other)),
            },
            other => word.extend(other),
        }
        // The brace of `${name}` opens no block.
        let ends =
            |c: &char| c.is_ascii_whitespace() || *c == ';' || *c == '{' && !word.ends_with('$');
        next = text.next_if(|c| quote.is_some() || !ends(c));
    }
}
