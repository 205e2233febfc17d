//! The literal text with which a regex's matches begin.

const FLAGS: [char; 5] = ['i', 'm', 's', 'U', '-'];

/// Text that begins whatever `pattern` matches, and that needs no escaping in a regex.
pub fn literal_start(pattern: &str) -> &str {
    if has_branches(pattern) {
        return "";
    }
    let pattern = pattern.strip_prefix('^').unwrap_or(pattern);
    let rest =
        pattern.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "/-_~%".contains(c));
    // A repeat may drop the last character, even from behind `+`, flags or an empty `\Q\E`.
    let next = rest.strip_prefix('+').unwrap_or(rest);
    let after_flags = next.strip_prefix("(?").map(|it| it.trim_start_matches(FLAGS));
    let is_optional = ["?", "*", "{", r"\Q"].iter().any(|repeat| next.starts_with(repeat))
        || after_flags.is_some_and(|it| it.starts_with(')'));
    &pattern[..(pattern.len() - rest.len()).saturating_sub(is_optional.into())]
}

/// Whether a `|` may lie outside every group. Escapes and classes could hide a bracket.
fn has_branches(pattern: &str) -> bool {
    let (mut depth, mut is_sure) = (0, true);
    for c in pattern.chars() {
        match c {
            '(' => depth += 1,
            ')' => depth -= 1,
            '\\' | '[' => is_sure = false,
            '|' if depth <= 0 || !is_sure => return true,
            _ => {}
        }
    }
    false
}

#[test]
fn a_literal_start_begins_every_path_that_the_pattern_could_match() {
    for (pattern, start) in [
        ("^/admin/[a-z]+", "/admin/"),
        ("/admin(?=/)", "/admin"),
        ("/admin/(users|groups)", "/admin/"),
        ("/admin/?x", "/admin"),
        ("/ab{0,3}", "/a"),
        ("/ab(?i)*", "/a"),
        ("/ab(?is)*", "/a"),
        ("/ab+(?i)*", "/a"),
        ("/ab+(?i:c)*", "/ab"),
        ("/a|/b", ""),
        (r"/a\(|/b", ""),
        ("(?i)/admin", ""),
    ] {
        assert_eq!(literal_start(pattern), start, "{pattern}");
    }
}
