//! Sets of bytes: `[a-z]`, `\d`, `[:alpha:]` and `\pL`.

use std::{collections::HashMap, sync::LazyLock};

use regex_syntax::hir::{ClassBytes, ClassBytesRange};

use super::cursor::Cursor;

const POSIX_NAMES: &str =
    "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";

/// The general categories, and the only scripts that have characters in Latin-1.
const UNICODE_NAMES: &str = "Any Common Latin C Cc Cf Co L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No \
    P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs";

type Table = LazyLock<HashMap<&'static [u8], ClassBytes>>;

static POSIX: Table = LazyLock::new(|| table(POSIX_NAMES, |name| format!("[[:{name}:]]")));
static UNICODE: Table = LazyLock::new(|| table(UNICODE_NAMES, |name| format!(r"\p{{{name}}}")));

/// Asks the `regex` crate which of the first 256 characters each name stands for.
fn table(names: &'static str, spell: fn(&str) -> String) -> HashMap<&'static [u8], ClassBytes> {
    let members = |name: &'static str| {
        let regex = regex::Regex::new(&format!(r"[{}&&\x00-\xFF]", spell(name))).ok()?;
        let bytes = (0..=u8::MAX).filter(|&byte| regex.is_match(&char::from(byte).to_string()));
        Some((name.as_bytes(), of(bytes)))
    };
    names.split(' ').filter_map(members).collect()
}

pub fn of(bytes: impl IntoIterator<Item = u8>) -> ClassBytes {
    ClassBytes::new(bytes.into_iter().map(|byte| ClassBytesRange::new(byte, byte)))
}

/// RE2 folds case before it negates.
pub fn adjust(mut class: ClassBytes, fold: bool, negate: bool) -> ClassBytes {
    if fold {
        class.case_fold_simple();
    }
    if negate {
        class.negate();
    }
    class
}

/// After a backslash: the class that the escape names, if it is of that sort.
pub fn escaped(cursor: &mut Cursor, fold: bool) -> Result<Option<ClassBytes>, &'static str> {
    let Some(letter @ (b'd' | b'D' | b's' | b'S' | b'w' | b'W' | b'p' | b'P')) =
        cursor.rest().first().copied()
    else {
        return Ok(None);
    };
    cursor.take();
    let (class, negate) = match letter.to_ascii_lowercase() {
        b'd' => (of(b'0'..=b'9'), false),
        b's' => (of(*b"\t\n\x0c\r "), false),
        b'w' => (of((0..0x80).filter(|&byte| is_word(byte))), false),
        _ => unicode(cursor).ok_or(
            "Envoy matches Latin-1 bytes, so \\p takes a general category such as L or {Lu}, \
             or {Latin}, {Common} or {Any}",
        )?,
    };
    Ok(Some(adjust(class, fold, negate != letter.is_ascii_uppercase())))
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn unicode(cursor: &mut Cursor) -> Option<(ClassBytes, bool)> {
    if cursor.eat("{") {
        look_up(&UNICODE, cursor.until("}")?)
    } else {
        look_up(&UNICODE, &[cursor.take()?])
    }
}

/// The class, and whether a `^` before its name negates it.
fn look_up(table: &Table, name: &[u8]) -> Option<(ClassBytes, bool)> {
    let bare = name.strip_prefix(b"^");
    Some((table.get(bare.unwrap_or(name))?.clone(), bare.is_some()))
}

/// After `[`: reads to the closing bracket. RE2 has no nested classes and no set operators.
pub fn bracketed(cursor: &mut Cursor, fold: bool) -> Result<ClassBytes, &'static str> {
    let negate = cursor.eat("^");
    // A `]` that comes first is a member.
    let mut class = member(cursor, fold)?;
    while !cursor.eat("]") {
        class.union(&member(cursor, fold)?);
    }
    Ok(adjust(class, false, negate))
}

fn member(cursor: &mut Cursor, fold: bool) -> Result<ClassBytes, &'static str> {
    if let Some(name) = cursor.posix_name() {
        let (class, negate) = look_up(&POSIX, name)
            .ok_or("the class has an unknown [:name:]; use one such as [:alpha:]")?;
        return Ok(adjust(class, fold, negate));
    }
    let mut ahead = *cursor;
    if ahead.eat("\\")
        && let Some(class) = escaped(&mut ahead, fold)?
    {
        *cursor = ahead;
        return Ok(class);
    }
    let low = byte(cursor)?;
    let is_range = !cursor.rest().starts_with(b"-]") && cursor.eat("-");
    let high = if is_range { byte(cursor)? } else { low };
    if high < low {
        return Err(r"the class has a range that runs backwards; write \- to match a hyphen");
    }
    Ok(adjust(ClassBytes::new([ClassBytesRange::new(low, high)]), fold, false))
}

fn byte(cursor: &mut Cursor) -> Result<u8, &'static str> {
    match cursor.take().ok_or(r"this [ is never closed; write \[ to match one")? {
        b'\\' => cursor.escaped_byte(),
        byte => Ok(byte),
    }
}
