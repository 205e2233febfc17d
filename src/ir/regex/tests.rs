use fastrand::Rng;
use serde_json::{Value, json};

use super::envoy::{Envoy, extension};
use super::{Regex, parse::parse, piece::MAX_DEPTH};

const ACCEPTED: &str = r"
    /api/v[0-9]+/.* \Qa.b*\E+ \Q(a (?P<n>a)(?<m>b) (?P<n>a)(?P<n>b) (?P<1>a) a{ a{,2} {a} a{01}
    a{1,2 /users/{id} a{1234567890} [[:alpha:][:^digit:]] [[:a] [:a:] \pL\PN\p{^Lu}\p{Latin}
    (?i)a(?-i:b)(?sU-m). (?) (?ii) \0\12\377 \x41\x{00041} [a&&b] [[] []a] [^]a] [a-] [--a]
    [\d-a] [a-b-c] \_\<\>\/ \C* ^* \b+ a*? a*(?i)* a||b () a{1000} (a{10}){100} .{0,1000}
    (a{1000}){0} [^/]{1,255} é+ [é] [^\x00-\xff] ] } [a-zA-Z0-9_-]{1,1000}";

/// Patterns that Envoy refuses too, by what our message says.
const REFUSED: &[(&str, &str)] = &[
    ("nothing to repeat", r"* *.a (*) a|+ (?i)? {2} \Q\E*"),
    ("follows another", "a** a++ a*?? a{2}{3} a{2}* a?+"),
    ("1000 at most", "a{1001} a{1001,} a{0,999999999} (a{10}){101} ((a{2}){501,})*"),
    ("above its maximum", "a{2,1}"),
    ("too large", "(abcdefghijk){1000} [acegikmoqsu]{1000}"),
    ("never closed", "(a (?:a [a [] [^] [a- [[:alpha:]"),
    ("closes nothing", "a)"),
    ("lookahead", "(?=a) (?!a) (?<=a) (?<!a)"),
    ("backreferences", r"(a)\1 \8"),
    ("group's name", "(?P<>a) (?P<a-b>a) (?P<a.b>a) (?<é>a) (?P<a"),
    ("flags are", "(?x)a (?u)a (?R)a (?-)a (?i-)a (?-i-s)a (?i (?#a) (?>a) (?P=n)"),
    ("no such escape", r"\Z \e \h \u0041 \E \é [\b] [\Qa\E] [a-\d]"),
    ("backslash ends", r"a\"),
    ("hexadecimal", r"\x \x4 \xg0 \x{} \x{41"),
    ("matches bytes", r"\x{100} \400 \x{fffffffff}"),
    ("general category", r"\p \pl \p{L \p{Letter} \p{latin} \p{sc=Latin} \p{Cn} \p^"),
    ("unknown [:name:]", "[[:vowel:]] [[:a]b:]"),
    ("runs backwards", "[z-a] [a--]"),
];

/// A chain that answers 200 if the header `text` matches the pattern that the path numbers.
fn chain<S: AsRef<str>>(patterns: &[S]) -> Value {
    let route = |(case, pattern): (usize, &S)| {
        let text = json!({ "safe_regex": { "regex": pattern.as_ref() } });
        json!({
            "match": { "path": format!("/{case}"), "headers": [{ "name": "text", "string_match": text }] },
            "direct_response": { "status": 200 },
        })
    };
    let routes: Vec<_> = patterns.iter().enumerate().map(route).collect();
    let router = extension("filters.http.router.v3.Router", json!({}));
    let manager = json!({
        "stat_prefix": "test",
        "delayed_close_timeout": "0s",
        "http_filters": [router],
        "route_config": { "virtual_hosts": [{ "name": "test", "domains": ["*"], "routes": routes }] },
    });
    let message = "filters.network.http_connection_manager.v3.HttpConnectionManager";
    json!({ "filters": [extension(message, manager)] })
}

fn pick(rng: &mut Rng, choices: &'static str) -> &'static str {
    rng.choice(choices.split_whitespace().collect::<Vec<_>>()).unwrap()
}

/// Tokens in any order, to try the grammar.
fn soup(rng: &mut Rng) -> String {
    const TOKENS: &str = r"a b K é 0 1 7 , - : ^ $ . | * + ? ( ) ) (?: (?i) (?s-i: (? P < > [ [ [^ ] ]
        { } {2} {0,3} {40,} \ \\ \Q \E \x \d \W \s \b \B \pL \P{Lu} \p [:upper:] [:^alpha:] [: :]";
    (0..rng.usize(1..8)).map(|_| pick(rng, TOKENS)).collect()
}

/// A well-formed pattern, rich in the empty matches and loops that make RE2 add jumps.
fn tree(rng: &mut Rng, depth: u32) -> String {
    const LEAVES: &str = r"a a b ab K (?:) (?:|) . \C \w [^a] [Kk] (?i:k) \pL ^ $ \b é";
    const REPEATS: &str = "* * + ? ? *? +? ?? {2} {0,3} {2,} {0} {1,4}";
    let children = |rng: &mut Rng| -> Vec<_> {
        (0..rng.usize(2..4)).map(|_| tree(rng, depth.saturating_sub(1))).collect()
    };
    match if depth == 0 { 0 } else { rng.u8(..9) } {
        0 => pick(rng, LEAVES).to_owned(),
        1 | 2 => children(rng).concat(),
        3 | 4 => format!("(?:{})", children(rng).join("|")),
        5 => format!("({})", tree(rng, depth - 1)),
        _ => format!("(?:{}){}", tree(rng, depth - 1), pick(rng, REPEATS)),
    }
}

/// Those of `count` generated patterns that we accept, and those that we refuse.
fn generated(seed: u64, count: usize) -> (Vec<String>, Vec<String>) {
    let rng = &mut Rng::with_seed(seed);
    (0..count)
        .map(|index| if index % 2 == 0 { soup(rng) } else { tree(rng, index as u32 / 2 % 7) })
        .partition(|pattern| Regex::new(pattern).is_ok())
}

/// `REGEX_CASES=100000` makes a longer run.
fn cases() -> usize {
    std::env::var("REGEX_CASES").map_or(2000, |count| count.parse().unwrap())
}

#[test]
fn envoy_takes_what_we_accept_and_its_program_is_no_larger_than_we_reckon() {
    let mut patterns = generated(1, cases()).0;
    patterns.extend(ACCEPTED.split_whitespace().map(String::from));
    patterns.extend(["a".repeat(9990), "\0\n ".into()]);
    let envoy = Envoy::start([chain(&patterns)]);
    assert_eq!(envoy.verdicts()[&0], Ok(()));

    let sizes = envoy.log.iter().filter_map(|line| line.split_once("' RE2 program size of "));
    let sizes: Vec<u32> =
        sizes.map(|(_, s)| s.split(' ').next().unwrap().parse().unwrap()).collect();
    assert_eq!(sizes.len(), patterns.len());
    for (pattern, size) in patterns.iter().zip(sizes) {
        let bound = Regex::new(pattern).expect(pattern).program_size();
        assert_eq!(bound, parse(pattern).expect(pattern).whole.program_size(), "{pattern}");
        assert!(size <= bound, "{pattern} takes {size} instructions, not {bound}");
    }
}

#[test]
fn envoy_refuses_what_we_refuse() {
    let mut patterns = generated(2, cases() / 2).1;
    // Our reckoning of size errs upwards.
    patterns.retain(|pattern| !Regex::new(pattern).unwrap_err().contains("too large"));
    for (message, listed) in REFUSED.iter().chain(&[("is an empty", "")]) {
        for pattern in listed.split(' ') {
            let error = Regex::new(pattern).expect_err(pattern);
            assert!(error.contains(message), "{pattern} {error}");
            patterns.push(pattern.into());
        }
    }
    let envoy = Envoy::start(patterns.iter().map(|pattern| chain(&[pattern])));
    let verdicts = envoy.verdicts();
    for (index, pattern) in patterns.iter().enumerate() {
        assert!(verdicts[&index].is_err(), "Envoy takes {pattern}");
    }
}

#[test]
fn a_full_match_is_what_envoy_matches() {
    const LISTED: &str = r". .. \w+ \W+ \d \pL \pL. \p{Latin}\pS (?i)é (?i)\xe3. (?i)\p{Lu} (?i)[^k]
        (?i)\P{Ll} (?i)[[:^upper:]] a|ab a\bé é+ [é]+ \Qa.\E [a&&b] a{,2} \141 a(?i)b|k a\sb";
    let texts =
        ["a", "b", "k", "K", "ab", "aB", "aa", "a.", "a b", "&", "a{,2}", "é", "É", "aé", "٣"];
    let mut patterns = generated(3, cases() / 20).0;
    patterns.extend(LISTED.split_whitespace().map(String::from));
    patterns.extend(texts.map(Regex::escape));
    let envoy = Envoy::start([chain(&patterns)]);
    for (case, pattern) in patterns.iter().enumerate() {
        let regex = Regex::new(pattern).unwrap().compile().expect(pattern);
        for text in texts {
            let request = format!(
                "GET /{case} HTTP/1.1\r\nhost: a\r\ntext: {text}\r\nconnection: close\r\n\r\n"
            );
            let status = if regex.is_match(text.as_bytes()) { "200" } else { "404" };
            assert_eq!(&envoy.exchange(0, &request)[9..12], status, "{pattern} on {text}");
        }
    }
}

#[test]
fn only_flags_let_a_match_cross_a_line() {
    let matches = |pattern| Regex::new(pattern).unwrap().is_full_match("a\nb");
    assert_eq!(["(?s)a.b", r"(?m)a$\n^b", r"a\Cb", "a[^b]b"].map(matches), [true; 4]);
    assert_eq!(["a.b", r"a$\n^b", "(?m)a$", "(?s:a).b"].map(matches), [false; 4]);
}

#[test]
fn escaped_text_matches_itself_and_nothing_else() {
    let text: String = ('\0'..='\u{17f}').chain(r"\Q(?i)a{2}".chars()).collect();
    let regex = Regex::new(&Regex::escape(&text)).unwrap();
    assert!(regex.is_full_match(&text));
    assert!(!regex.is_full_match(&text.replace('.', "x")));
}

#[test]
fn only_capturing_groups_are_counted() {
    assert_eq!(Regex::new(r"(a(?P<b>b))(?:c)(?i)\([(]\Q(\E(?<d>d){0}").unwrap().capture_count(), 3);
}

#[test]
fn an_error_counts_characters_to_the_fault() {
    assert!(Regex::new("éé(a(b)").unwrap_err().contains("at character 3, this ( is never closed"));
}

#[test]
fn the_deepest_and_largest_patterns_compile_and_hostile_ones_are_refused() {
    let nested = |depth| "(a|b".repeat(depth) + &")".repeat(depth);
    assert!(Regex::new(&nested(MAX_DEPTH as usize - 1)).unwrap().is_full_match("bba"));
    assert!(Regex::new(&".{1000}".repeat(4)).unwrap().is_full_match(&"a".repeat(4000)));
    for hostile in [nested(50_000), "[[:".repeat(20_000), "a".to_owned() + &"*(?i)".repeat(50_000)]
    {
        assert!(Regex::new(&hostile).is_err());
    }
}
