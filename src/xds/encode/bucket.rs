//! A hash of the request's host that Envoy and we compute alike.
//!
//! Envoy rebuilds a whole route table on any change, so a port's hosts are spread over many
//! small ones. It picks the table by an exact key and has no fallback, so every possible host
//! must map to one of a fixed set of keys. CEL has no hash function and no loops, but a regex
//! can count: each bit of a bucket says whether, among every fourth character of the host, an
//! even number belong to a set. Letter case and the port make no difference.
//!
//! It cannot change: after an upgrade or a rollback, one release's listener picks the other's tables.

use std::ops::RangeInclusive;

use crate::ir::Hostname;

pub const BUCKETS: usize = 1 << (STRIDE * SETS.len());

const STRIDE: usize = 4;

/// Together they split the digits, and the letters, into four nearly equal groups.
const SETS: [&[RangeInclusive<u8>]; 2] =
    [&[b'0'..=b'4', b'a'..=b'c', b'g'..=b'p'], &[b'2'..=b'6', b'b'..=b'e', b'l'..=b't']];

/// For each bit from the lowest: the offset within a stride, and the set.
fn bits() -> impl Iterator<Item = (usize, &'static [RangeInclusive<u8>])> {
    (0..STRIDE).flat_map(|offset| SETS.map(|set| (offset, set)))
}

fn contains(set: &[RangeInclusive<u8>], character: u8) -> bool {
    set.iter().any(|range| range.contains(&character.to_ascii_lowercase()))
}

pub fn of(host: &Hostname) -> usize {
    let is_even = |(offset, set)| {
        let strides = host.as_bytes().chunks_exact(STRIDE);
        strides.filter(|stride| contains(set, stride[offset])).count() % 2 == 0
    };
    bits().map(is_even).zip(0..).map(|(even, bit)| usize::from(even) << bit).sum()
}

/// The same function of a CEL variable. Envoy limits each regex to 100 instructions, which
/// rules out `(?i)` and negated classes: both bring in Unicode.
pub fn expression(host: &str) -> String {
    let terms = bits().zip(0..).map(|((offset, set), bit)| {
        format!("({host}.matches('{}')?{}:0)", even_count_regex(offset, set), 1 << bit)
    });
    terms.collect::<Vec<_>>().join("+")
}

fn even_count_regex(offset: usize, set: &[RangeInclusive<u8>]) -> String {
    // Every character of a hostname, in two ranges, and not the colon.
    const ANY: &str = "[--9A-z]";
    let stride = |inside: bool| {
        let class = class(|character| contains(set, character) == inside);
        format!("{}{class}{}", ANY.repeat(offset), ANY.repeat(STRIDE - 1 - offset))
    };
    let (hit, miss) = (stride(true), stride(false));
    format!("^(?:{miss}|{hit}(?:{miss})*{hit})*{ANY}{{0,{}}}(?::|$)", STRIDE - 1)
}

/// A regex class of the hostname characters that pass the test.
fn class(test: impl Fn(u8) -> bool) -> String {
    let characters: Vec<u8> =
        (b'-'..=b'z').filter(|c| (c.is_ascii_alphanumeric() || *c <= b'.') && test(*c)).collect();
    let ranges = characters.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{}-{}", *first as char, *last as char),
        _ => String::from_utf8_lossy(run).into_owned(),
    });
    format!("[{}]", ranges.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_regexes_agree_with_the_function_in_any_case_and_with_a_port() {
        let regexes: Vec<_> = bits()
            .map(|(offset, set)| even_count_regex(offset, set).replace("[--", "[\\x2d-"))
            .map(|pattern| regex::Regex::new(&pattern).unwrap())
            .collect();
        let by_regex = |host: &str| -> usize {
            regexes.iter().zip(0..).map(|(r, bit)| usize::from(r.is_match(host)) << bit).sum()
        };
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let label: String = (0..random.usize(1..30)).map(|_| random.alphanumeric()).collect();
            let host = format!("{label}-{}.Example.com", random.u16(..));
            let expected = of(&Hostname::new(&host.to_lowercase()).unwrap());
            assert_eq!(by_regex(&host), expected, "{host}");
            assert_eq!(by_regex(&format!("{host}:8443")), expected, "{host}");
        }
    }

    #[test]
    fn numbered_hosts_spread_over_the_buckets() {
        for pattern in ["route-#.example.com", "www.tenant#.apps.example.org", "#.a.io"] {
            let mut sizes = [0; BUCKETS];
            for number in 0..5000 {
                sizes[of(&Hostname::new(&pattern.replace('#', &number.to_string())).unwrap())] += 1;
            }
            assert!(sizes.iter().all(|size| *size <= 100), "{pattern}: {sizes:?}");
        }
    }
}
