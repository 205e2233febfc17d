//! The common patterns of Kubernetes and Gateway API, in words.

const DNS_LABEL: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
pub const LABEL_VALUE: &str = "^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$";
pub const DATA_KEY: &str = r"^[-._a-zA-Z0-9]+$";
pub const SERVICE_NAME: &str = "^[a-z]([-a-z0-9]*[a-z0-9])?$";

pub fn dns_label() -> String {
    format!("^{DNS_LABEL}$")
}

fn dns_name() -> String {
    format!(r"{DNS_LABEL}(\.{DNS_LABEL})*")
}

pub fn label_key() -> String {
    format!("^({}/)?([A-Za-z0-9][-A-Za-z0-9_.]{{0,61}})?[A-Za-z0-9]$", dns_name())
}

/// Unlike a label's, it may have capitals in its domain.
pub fn annotation_key() -> String {
    format!("(?i){}", label_key())
}

/// Completes the sentence "the value must …".
pub fn describe(pattern: &str) -> String {
    let name = dns_name();
    let words = match pattern {
        _ if pattern == dns_label() => "be lower-case letters and digits, with - between them",
        _ if pattern.trim_start_matches("^$|") == format!("^{name}$") => {
            "be lower-case letters and digits, with - or . between them"
        }
        _ if pattern == format!(r"^(\*\.)?{name}$") => {
            "be a lower-case DNS name with no port, such as app.example.com or *.example.com"
        }
        _ if pattern.trim_start_matches("(?i)") == label_key() => {
            "be up to 63 letters and digits, with - _ or . between them, after an optional domain/"
        }
        LABEL_VALUE => "be letters and digits, with - _ or . between them",
        DATA_KEY => "have only letters, digits, - _ and .",
        SERVICE_NAME => "begin with a letter, and have only lower-case letters, digits and -",
        "^([0-9]{1,5}(h|m|s|ms)){1,4}$" => "be a duration in h, m, s or ms, such as 1m30s",
        _ => return format!("match {pattern}"),
    };
    words.to_owned()
}
