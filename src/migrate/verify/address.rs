//! Where one of the two proxies listens, as the user writes it.

use std::collections::BTreeMap;
use std::net::Ipv6Addr;
use std::{fmt, str::FromStr};

use http::uri::Authority;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scheme {
    Http,
    Https,
}

impl Scheme {
    pub fn default_port(self) -> u16 {
        match self {
            Self::Http => 80,
            Self::Https => 443,
        }
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Http => "http",
            Self::Https => "https",
        })
    }
}

/// The host and port for each scheme.
#[derive(Clone, Debug, PartialEq)]
pub struct Address(pub BTreeMap<Scheme, (String, u16)>);

const FORMS: &str = "expected HOST for ports 80 and 443, HOST:PORT for HTTP alone, or \
    http://HOST:PORT,https://HOST:PORT";

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut sockets = BTreeMap::new();
        for part in text.split(',').map(str::trim) {
            let (scheme, rest) = match part.split_once("://") {
                Some(("http", rest)) => (Some(Scheme::Http), rest),
                Some(("https", rest)) => (Some(Scheme::Https), rest),
                Some(_) => return Err(FORMS),
                None => (None, part),
            };
            let (host, port) = host_and_port(rest.trim_end_matches('/')).ok_or(FORMS)?;
            let schemes = match (scheme, port) {
                (Some(scheme), _) => vec![scheme],
                (None, None) => vec![Scheme::Http, Scheme::Https],
                (None, Some(443)) => vec![Scheme::Https],
                (None, Some(_)) => vec![Scheme::Http],
            };
            for scheme in schemes {
                let socket = (host.clone(), port.unwrap_or(scheme.default_port()));
                if sockets.insert(scheme, socket).is_some() {
                    return Err(FORMS);
                }
            }
        }
        Ok(Self(sockets))
    }
}

fn host_and_port(text: &str) -> Option<(String, Option<u16>)> {
    if text.parse::<Ipv6Addr>().is_ok() {
        return Some((text.to_owned(), None));
    }
    let authority = Authority::from_str(text).ok()?;
    let port = match text.strip_prefix(authority.host())? {
        "" => None,
        _ => Some(authority.port_u16()?),
    };
    let host = authority.host().trim_matches(['[', ']']);
    (!host.is_empty()).then(|| (host.to_owned(), port))
}

#[test]
fn an_address_gives_a_socket_for_each_of_its_schemes() {
    let read = |text: &str| {
        let sockets = text.parse::<Address>().ok()?.0.into_iter();
        let each = sockets.map(|(scheme, (host, port))| format!("{scheme} {host} {port}"));
        Some(Vec::from_iter(each).join(", "))
    };
    for (text, sockets) in [
        ("lb.test", "http lb.test 80, https lb.test 443"),
        ("2001:db8::1", "http 2001:db8::1 80, https 2001:db8::1 443"),
        ("[::1]:8080", "http ::1 8080"),
        ("lb.test:443", "https lb.test 443"),
        ("https://lb.test/", "https lb.test 443"),
        ("a:8080,https://b:8443", "http a 8080, https b 8443"),
    ] {
        assert_eq!(read(text).as_deref(), Some(sockets), "{text}");
    }
    for text in ["", "a:", ":80", "a:99999", "ftp://a", "http://a/b", "u@a", "a,b", "a:1,a:2"] {
        assert_eq!(read(text), None, "{text}");
    }
}
