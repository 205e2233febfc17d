//! Our message for each of Gateway API's CEL rules.

use std::sync::LazyLock;

use regex::Regex;

/// The first pattern that is found in a rule gives its message.
const MESSAGES: &[(&str, &str)] = &[
    // Fields that go with a type.
    (r"^!\(!has\(self\.(\w+)\) && self\.type == '(\w+)'\)$", "type $2 needs $1; set it"),
    (r"^self\.(\w+) == '(\w+)' \? has\(self\.(\w+)\) : true$", "$1 $2 needs $3; set it"),
    (r#"^!\(self\.type == "(\w+)" && \(!has\(self\.(\w+)\)"#, "type $1 needs $2; set it"),
    (r"^!\(has\(self\.(\w+)\) && self\.type != '(\w+)'\)$", "$1 goes only with type $2"),
    (r"^has\(self\.(\w+)\) \? self\.(\w+) == '(\w+)' : true$", "$1 goes only with $2 $3"),
    (r#"^!\(self\.type != "(\w+)" && has\(self\.(\w+)\)"#, "$2 goes only with type $1"),
    (r"^!has\(self\.(\w+)\) \|\| self\.type == '(\w+)'$", "$1 goes only with type $2"),
    (r"^!\(has\(self\.(\w+)\) && has\(self\.(\w+)\)\)$", "set $1 or $2, not both"),
    // Filters.
    (r"f\.type == '(\w+)'\)\.size\(\) <= 1", "keep only one $1 filter"),
    (
        r"^!\(self\.exists\(f, ",
        "a request cannot be both redirected and rewritten; keep one filter",
    ),
    (
        r"f\.(\w+)\.path\.replacePrefixMatch",
        "replacePrefixMatch in $1 needs the rule to have one match, a PathPrefix",
    ),
    (
        r"!has\(f\.requestRedirect\)",
        "a rule that redirects reaches no backend; remove its backendRefs",
    ),
    (r"^!\('\*' in self", "* already covers the other items; list it alone"),
    (r"numerator <= ", "the fraction is more than 1; lower its numerator"),
    // Matches.
    (
        r"!self\.value\.contains\('(.+)'\)",
        "no request's path has $1 once it is normalised; remove it",
    ),
    (
        r"!self\.value\.endsWith\('(.+)'\)",
        "no request's path ends in $1 once it is normalised; remove it",
    ),
    (r"self\.value\.startsWith\('/'\)", "begin the path with /"),
    (
        r"'PathPrefix'\]\) \? self\.value\.matches",
        "percent-encode what a URL's path cannot hold, or use type RegularExpression",
    ),
    (r"^self\.type in \[", "use type Exact, PathPrefix or RegularExpression"),
    (
        r"self\.(method|service)\.matches",
        "this is not a gRPC $1's name; correct it, or use type RegularExpression",
    ),
    (r"has\(self\.service\) \|\| has\(self\.method\)", "name a service, a method or both"),
    (
        r"self\[0\]\.matches\.size\(\).*<= (\d+)$",
        "the rules have over $1 matches between them; split the route",
    ),
    // Rules.
    (r"self\.kind == 'Service'\) \? has\(self\.port\)", "say which port of the Service"),
    (r"duration\(self\.backendRequest\)", "backendRequest outlasts request; shorten it"),
    (r"lifetimeType != 'Permanent'", "a Permanent cookie needs absoluteTimeout; set it"),
    (r"l1\.name == l2\.name", "two items have the same name; rename one"),
    // References.
    (
        r"^self\.all\(p1, self\.all\(p2.*p1\.port",
        "references to one object must all have, or all lack, a sectionName, and likewise a port",
    ),
    (
        r"^self\.all\(p1, self\.all\(p2",
        "references to one object must all have, or all lack, a sectionName",
    ),
    (r"^self\.all\(p1, self\.exists_one\(p2", "the same reference is listed twice; keep one"),
    // Hostnames and addresses.
    (r"!isIP\(h\)", "a server name is never an IP address; use a DNS name"),
    (r"^self\.all\(h, !h\.contains", "write each as a lower-case DNS name"),
    (r"^self\.all\(h, h\.contains", "write a wildcard as *. and then a lower-case DNS name"),
    (r"a1\.type == '(\w+)'", "the same $1 is listed twice; keep one"),
    (r"^self\.type == 'Hostname' \? ", "write the value as a lower-case DNS name"),
    // Listeners.
    (
        r"l\.protocol == 'HTTPS'",
        "an HTTPS listener ends TLS itself; to pass it through, use protocol TLS",
    ),
    (r"l\.protocol == 'TLS'", "a listener of protocol TLS needs tls.mode; set it"),
    (r"!has\(l\.tls\)", "an HTTP, TCP or UDP listener has no tls; remove it, or use HTTPS or TLS"),
    (r"!has\(l\.hostname\)", "a TCP or UDP listener sees no hostname; remove it"),
    (r"l1\.port == l2\.port", "two listeners have the same port, protocol and hostname; keep one"),
    (r"t1\.port == t2\.port", "the same port is listed twice; keep one"),
    (
        r"size\(self\.certificateRefs\)",
        "ending TLS needs a certificate; add one to certificateRefs",
    ),
    // Others.
    (
        r"^!\(has\(self\.caCertificateRefs\)",
        "set caCertificateRefs or wellKnownCACertificates, not both",
    ),
    (
        r"^\(has\(self\.caCertificateRefs\)",
        "say what to trust, in caCertificateRefs or wellKnownCACertificates",
    ),
    (
        r"key\.matches",
        "write each key as up to 63 letters and digits, with - _ or . between them, after an optional domain/",
    ),
    (r"key\.split.*< (\d+)", "keep each key's domain under $1 characters"),
];

pub fn message(rule: &str) -> String {
    static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        MESSAGES.iter().map(|(pattern, _)| Regex::new(pattern).unwrap()).collect()
    });
    let rule = Vec::from_iter(rule.split_whitespace()).join(" ");
    let mut found = PATTERNS.iter().zip(MESSAGES).filter_map(|(pattern, (_, template))| {
        let mut message = String::new();
        pattern.captures(&rule)?.expand(template, &mut message);
        Some(message)
    });
    found.next().unwrap_or_else(|| panic!("wording.rs has no message for the rule {rule}"))
}
