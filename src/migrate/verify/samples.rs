//! Request paths in and around an Ingress's path.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use regex_syntax::hir::{Class, Hir, HirKind};

/// A path that has none of these is taken as it is written.
const OPERATORS: &[char] = &['(', '[', '{', '*', '+', '?', '^', '$', '|', '\\'];
const NOT_IN_A_PATH: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');
/// How many branches of each `a|b|c` get a sample.
const BRANCHES: usize = 4;
/// A sample stops growing here, whatever `{1000}{1000}` asks for.
const LONGEST: usize = 512;

/// The path itself or, if it looks like a regex, a few paths that it stands for.
pub fn of(path: &str) -> BTreeSet<String> {
    let parser = || regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build();
    let Some(operator) = path.find(OPERATORS) else { return [encode(path.as_bytes())].into() };
    let Ok(regex) = parser().parse(path) else {
        // PCRE has more syntax, such as lookaheads.
        return [encode(&path.as_bytes()[..operator])].into();
    };
    let choices = (0..BRANCHES).map(|branch| (branch, 0)).chain([(0, 1)]);
    let sample = |(branch, repeats)| {
        let mut text = Vec::new();
        spell(&regex, branch, repeats, &mut text);
        encode(&text)
    };
    choices.map(sample).collect()
}

/// The near misses on which proxies disagree: a slash, a longer word, the case, a dot, a query.
pub fn around(path: &str) -> [String; 7] {
    let stem = path.trim_end_matches('/');
    [
        if stem.is_empty() { "/" } else { stem }.to_owned(),
        format!("{stem}/"),
        format!("{stem}/x"),
        format!("{path}x"),
        path.to_ascii_uppercase(),
        path.replace('.', "x"),
        format!("{path}?x=1"),
    ]
}

/// Spellings that a proxy may clean up before it routes.
pub fn unclean(path: &str) -> [String; 3] {
    let stem = path.trim_end_matches('/');
    [format!("/{stem}//x"), format!("/x/..{path}"), format!("{stem}/x%2Fx")]
}

fn encode(path: &[u8]) -> String {
    let slash = if path.starts_with(b"/") { "" } else { "/" };
    format!("{slash}{}", percent_encode(path, NOT_IN_A_PATH))
}

/// Takes this `branch` of each alternation, and `repeats` each part that often if it may.
fn spell(regex: &Hir, branch: usize, repeats: u32, text: &mut Vec<u8>) {
    match regex.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.extend_from_slice(&literal.0),
        HirKind::Class(class) => text.extend(member(class)),
        HirKind::Capture(group) => spell(&group.sub, branch, repeats, text),
        HirKind::Concat(parts) => {
            for part in parts {
                spell(part, branch, repeats, text);
            }
        }
        HirKind::Alternation(all) => spell(&all[branch % all.len()], branch, repeats, text),
        HirKind::Repetition(repetition) => {
            for _ in 0..repetition.min.max(repeats) {
                let before = text.len();
                spell(&repetition.sub, branch, repeats, text);
                if text.len() == before || text.len() >= LONGEST {
                    break;
                }
            }
        }
    }
}

fn member(class: &Class) -> Option<u8> {
    let has = |byte: &u8| match class {
        Class::Bytes(class) => class.iter().any(|it| (it.start()..=it.end()).contains(byte)),
        Class::Unicode(class) => {
            class.iter().any(|it| (it.start()..=it.end()).contains(&char::from(*byte)))
        }
    };
    (b'a'..=b'z').chain(b'1'..=b'9').chain(b'!'..=b'~').find(has)
}

#[test]
fn a_regex_gives_paths_that_it_stands_for() {
    for (path, samples) in [
        ("/a.b c", &["/a.b%20c"][..]),
        ("", &["/"]),
        ("/api(/|$)(.*)", &["/api", "/api/", "/api/a"]),
        (r"/v[0-9]{2}/(cart|shop)\.js$", &["/v11/cart.js", "/v11/shop.js"]),
        ("/app/(?!admin).*", &["/app/"]),
    ] {
        assert_eq!(Vec::from_iter(of(path)), samples, "{path}");
    }
    let huge = of("/((a{99999}){99999}){99999}((){99999}){99999}");
    assert!(huge.iter().all(|sample| sample.len() == LONGEST), "{huge:?}");
}
