//! DER, read as strictly as BoringSSL reads it. `x509-parser` lets much through that it refuses.

pub const BOOLEAN: u8 = 0x01;
pub const INTEGER: u8 = 0x02;
pub const BITS: u8 = 0x03;
pub const OCTETS: u8 = 0x04;
pub const NULL: u8 = 0x05;
pub const OID: u8 = 0x06;
pub const UTF8: u8 = 0x0c;
pub const UTC_TIME: u8 = 0x17;
pub const GENERALIZED_TIME: u8 = 0x18;
pub const UCS4: u8 = 0x1c;
pub const UCS2: u8 = 0x1e;
pub const SEQUENCE: u8 = 0x30;
pub const SET: u8 = 0x31;

/// The tag `[number]` on a primitive value.
pub const fn implicit(number: u8) -> u8 {
    0x80 | number
}

/// The tag `[number]` around other values.
pub const fn explicit(number: u8) -> u8 {
    0xa0 | number
}

/// A value's tag and content.
pub type Value<'a> = (u8, &'a [u8]);

/// The values that make up the whole of `input`, if each is well formed at its own level.
pub fn values(mut input: &[u8]) -> Option<Vec<Value<'_>>> {
    let mut values = Vec::new();
    while let [tag, first, rest @ ..] = input {
        let (length, rest) = length(*first, rest)?;
        let (content, rest) = rest.split_at_checked(length)?;
        is_well_formed(*tag, content).then(|| values.push((*tag, content)))?;
        input = rest;
    }
    input.is_empty().then_some(values)
}

/// The content of the only value in `input`, which must have this tag.
pub fn only(tag: u8, input: &[u8]) -> Option<&[u8]> {
    match values(input)?[..] {
        [(found, content)] if found == tag => Some(content),
        _ => None,
    }
}

/// The members of the sequence that is the whole of `input`.
pub fn sequence(input: &[u8]) -> Option<Vec<Value<'_>>> {
    values(only(SEQUENCE, input)?)
}

fn length(first: u8, rest: &[u8]) -> Option<(usize, &[u8])> {
    if first < 0x80 {
        return Some((first.into(), rest));
    }
    let (digits, rest) = rest.split_at_checked(usize::from(first & 0x7f))?;
    let shortest = matches!(digits, [0x80..=0xff] | [1..=0xff, _] | [1..=0xff, _, _]);
    shortest.then(|| (digits.iter().fold(0, |sum, &digit| sum << 8 | usize::from(digit)), rest))
}

pub fn is_well_formed(tag: u8, content: &[u8]) -> bool {
    match (tag, content) {
        (BOOLEAN, _) => matches!(content, [0 | 0xff]),
        (INTEGER, _) => !matches!(content, [] | [0, 0..=0x7f, ..] | [0xff, 0x80..=0xff, ..]),
        (BITS, [unused @ 0..=7, .., last]) => last.trailing_zeros() >= u32::from(*unused),
        (BITS, _) => content == [0],
        (NULL, _) => content.is_empty(),
        (OID, _) => {
            content.last().is_some_and(|last| *last < 0x80)
                && content.split_inclusive(|byte| *byte < 0x80).all(|arc| arc[0] != 0x80)
        }
        (UTF8, _) => str::from_utf8(content).is_ok_and(|text| text.chars().all(is_character)),
        (UCS2, _) => is_wide_text(content, 2),
        (UCS4, _) => is_wide_text(content, 4),
        (UTC_TIME, [digits @ .., b'Z']) => is_number(digits, 12),
        (GENERALIZED_TIME, [digits @ .., b'Z']) => is_number(digits, 14),
        (UTC_TIME | GENERALIZED_TIME, _) => false,
        // That tag number announces a longer tag, which certificates and keys never have.
        _ => tag & 0x1f != 0x1f,
    }
}

fn is_number(digits: &[u8], length: usize) -> bool {
    digits.len() == length && digits.iter().all(u8::is_ascii_digit)
}

fn is_wide_text(content: &[u8], width: usize) -> bool {
    content.chunks(width).all(|unit| {
        let code = unit.iter().fold(0, |code, &byte| code << 8 | u32::from(byte));
        unit.len() == width && char::from_u32(code).is_some_and(is_character)
    })
}

/// BoringSSL refuses Unicode's noncharacters.
fn is_character(c: char) -> bool {
    u32::from(c) & 0xfffe != 0xfffe && !('\u{fdd0}'..='\u{fdef}').contains(&c)
}
