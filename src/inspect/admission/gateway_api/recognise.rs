//! Which [`Relation`](crate::inspect::admission::relation::Relation) each of Gateway API's CEL
//! rules asks for.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// The field's own schema, or another rule of the same field, already refuses all that this would.
const IMPLIED: &str = "null";

/// The first pattern that is found in a rule gives its relation, in YAML.
const RELATIONS: &[(&str, &str)] = &[
    // Fields that go with a type.
    (r"^!\(!has\(self\.(\w+)\) && self\.type == '(\w+)'\)$", "Needs: [$1, type, $2]"),
    (r"^self\.(\w+) == '(\w+)' \? has\(self\.(\w+)\) : true$", "Needs: [$3, $1, $2]"),
    (r#"^!\(self\.type == "(\w+)" && \(!has\(self\.(\w+)\)"#, "Needs: [$2, type, $1]"),
    (r"^!\(has\(self\.(\w+)\) && self\.type != '(\w+)'\)$", "OnlyWith: [$1, type, $2]"),
    (r"^has\(self\.(\w+)\) \? self\.(\w+) == '(\w+)' : true$", "OnlyWith: [$1, $2, $3]"),
    (r#"^!\(self\.type != "(\w+)" && has\(self\.(\w+)\)"#, "OnlyWith: [$2, type, $1]"),
    (r"^!has\(self\.(\w+)\) \|\| self\.type == '(\w+)'$", "OnlyWith: [$1, type, $2]"),
    (r"^self\.type != '(\w+)' \|\| has\(self\.(\w+)\)$", "Needs: [$2, type, $1]"),
    (r"^self\.(\w+) == '(\w+)' \? has\(self\.(\w+)\) : !has", "JustWith: [$3, $1, $2]"),
    (r"^self\.(\w+) == '(\w+)' \? !has\(self\.(\w+)\) : has", "JustWithout: [$3, $1, $2]"),
    (r"^has\(self\.(\w+)\)$", "Has: $1"),
    (r"^\(has\(self\.(\w+)\)\?1:0\)\+\(has\(self\.(\w+)\)\?1:0\) == 1$", "OneOf: [$1, $2]"),
    (r"^!\(has\(self\.(percent|caCertificateRefs)\).*has\(self\.(\w+)\)", "NotBoth: [$1, $2]"),
    (r"has\(self\.(service|caCertificateRefs)\).*\|\| has\(self\.(\w+)\)", "Either: [$1, $2]"),
    // Filters.
    (r"f\.type == '(\w+)'\)\.size\(\) <= 1", "OneFilter: $1"),
    (r"^!\(self\.exists\(f, ", "RedirectOrRewrite"),
    (r"f\.(\w+)\.path\.replacePrefixMatch", "PrefixToReplace: $1"),
    (r"!has\(f\.requestRedirect\)", "RedirectOrBackends"),
    (r"^!\('\*' in self", "StarAlone"),
    (r"numerator <= ", "ProperFraction"),
    // Matches.
    (r"!self\.value\.contains\('(.+)'\)", "PathLacks: '$1'"),
    (r"!self\.value\.endsWith\('(.+)'\)", "PathNeverEndsIn: '$1'"),
    (r"self\.value\.startsWith\('/'\)", "AbsolutePath"),
    (r"'PathPrefix'\]\) \? self\.value\.matches", "EncodedPath"),
    (r"^self\.type in \[", IMPLIED),
    (r"self\.(method|service)\.matches", "GrpcName: $1"),
    (r"self\[0\]\.matches\.size\(\).*<= (\d+)$", "MostMatches: $1"),
    // Rules.
    (r"self\.kind == 'Service'\) \? has\(self\.port\)", "ServicePort"),
    (r"self\.kind == 'XBackend'\) \? !has\(self\.port\)", "NoPortOfXBackend"),
    (r"duration\(self\.backendRequest\)", "NestedTimeouts"),
    (r"lifetimeType != 'Permanent'", "CookieExpiry"),
    (r"l1\.name == l2\.name", "Distinct: [name]"),
    // References, hostnames and addresses.
    (r"^self\.all\(p1, self\.all\(p2", "EvenReferences"),
    (r"^self\.all\(p1, self\.exists_one\(p2", "DistinctReferences"),
    (r"!isIP\(h\)", "NoAddresses"),
    (r"^self\.all\(h, !?h\.contains", IMPLIED),
    (r"a1\.type == '(\w+)'", "DistinctAddresses: $1"),
    (r"^self\.type == 'Hostname' \? ", "AddressIsHostname"),
    (r"self == 'Cluster'", "Routability"),
    (r"r\.kind == 'ClusterTrustBundle' && has\(r\.namespace\)", "NoNamespaceOfBundles"),
    // Backends.
    (r"^!self\.endsWith\('\.cluster\.local'\)$", "OutsideCluster"),
    (r"self\.protocol != '(\w+)' \|\| !has\(self\.tls\)", "ProtocolInClear: $1"),
    (r"self\.protocol != '(\w+)' \|\| \(has\(self\.tls\)", "ProtocolOverTls: $1"),
    (r"^!\(duration\(self\) < duration\('(\w+)'\).*> duration\('(\w+)'", "Lasts: [$1, $2]"),
    (r"^!\(duration\(self\) == duration\('0s'\).*> duration\('(\w+)'", "Lasts: [1ms, $1]"),
    // The name of an XBackend's port, which only v1.6 has. It is left to the API server.
    (r"dns1123Label\(\)\.validate\(self\) == null", "null"),
    // Gateways.
    (r"^!has\(self\.filters\) \|\| self\.protocol in", "FiltersOnHttp"),
    (r"l\.protocol == 'HTTPS'", "HttpsTerminates"),
    (r"l\.protocol == 'TLS'", "TlsHasMode"),
    (r"!has\(l\.tls\)", "NoTlsInClear"),
    (r"!has\(l\.hostname\)", "NoHostnameOnPorts"),
    (r"l1\.port == l2\.port", "Distinct: [port, protocol, hostname]"),
    (r"t1\.port == t2\.port", "Distinct: [port]"),
    (r"size\(self\.certificateRefs\)", "CertificateToTerminate"),
    (r"key\.matches|qualifiedName\(\)\.validate\(key\)", "LabelKeys"),
    (r"key\.split", IMPLIED),
];

pub fn relation(rule: &str) -> Option<Value> {
    static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        RELATIONS.iter().map(|(pattern, _)| Regex::new(pattern).unwrap()).collect()
    });
    let rule = Vec::from_iter(rule.split_whitespace()).join(" ");
    let mut found = PATTERNS.iter().zip(RELATIONS).filter_map(|(pattern, (_, template))| {
        let mut yaml = String::new();
        pattern.captures(&rule)?.expand(template, &mut yaml);
        Some(yaml)
    });
    let yaml = found.next().unwrap_or_else(|| panic!("recognise.rs does not know the rule {rule}"));
    serde_yaml::from_str(&yaml).unwrap()
}
