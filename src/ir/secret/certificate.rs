//! Certificates that BoringSSL parses, and what Envoy asks of a leaf beyond that.

use std::ops::Deref;

use ring::digest::{SHA256, digest};
use x509_parser::oid_registry::{OID_X509_EXT_KEY_USAGE, OID_X509_EXT_SUBJECT_ALT_NAME};
use x509_parser::prelude::{FromDer, X509Certificate};

use super::der::{self, *};
use super::pem::Block;

pub const NONE: &str =
    "holds no PEM certificate; it needs a block that starts with -----BEGIN CERTIFICATE-----";

/// 1.3.6.1.5.5.7.1.24, and its value when it asks for an OCSP staple.
const TLS_FEATURE: &[u8] = &[0x2b, 6, 1, 5, 5, 7, 1, 24];
const MUST_STAPLE: &[u8] = &[SEQUENCE, 3, INTEGER, 1, 5];

const OTHER_NAME: u8 = explicit(0);
const EMAIL: u8 = implicit(1);
const DNS_NAME: u8 = implicit(2);
const DIRECTORY_NAME: u8 = explicit(4);
const URI: u8 = implicit(6);
const IP_ADDRESS: u8 = implicit(7);

pub struct Certificate<'a>(X509Certificate<'a>);

impl<'a> Certificate<'a> {
    /// The certificates among `blocks`: at least one. The error completes "the file …".
    pub fn all(blocks: &'a [Block]) -> Result<Vec<Self>, String> {
        let mut certificates = Vec::new();
        for (number, block) in (1..).zip(blocks) {
            let problem = match &block.label[..] {
                b"CERTIFICATE" | b"X509 CERTIFICATE" => match Self::parse(&block.der) {
                    Some(certificate) => {
                        certificates.push(certificate);
                        continue;
                    }
                    None => "a malformed certificate; copy it in again, or have it reissued",
                },
                b"TRUSTED CERTIFICATE" => {
                    "OpenSSL's trust settings; convert it with `openssl x509`"
                }
                b"PKCS7" => "a PKCS#7 bundle; convert it with `openssl pkcs7 -print_certs`",
                _ => continue,
            };
            return Err(format!("holds, in PEM block {number}, {problem}"));
        }
        if certificates.is_empty() { Err(NONE.into()) } else { Ok(certificates) }
    }

    fn parse(der: &'a [u8]) -> Option<Self> {
        is_certificate(der).then(|| Some(Self(X509Certificate::from_der(der).ok()?.1)))?
    }

    /// The subject, and the start of the SHA-256 fingerprint.
    pub fn summary(&self) -> String {
        let hash = digest(&SHA256, self.as_raw());
        let hex: String = hash.as_ref()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{} sha256:{hex}", self.subject()).trim_start().to_owned()
    }

    pub fn not_after(&self) -> jiff::Timestamp {
        // "Never" is written as the last second of 9999, which is a day beyond jiff's range.
        jiff::Timestamp::from_second(self.validity().not_after.timestamp())
            .unwrap_or(jiff::Timestamp::MAX)
    }

    pub fn dns_names(&self) -> Vec<String> {
        let names = self.alternative_names().into_iter().filter(|(tag, _)| *tag == DNS_NAME);
        names.map(|(_, name)| String::from_utf8_lossy(name).into_owned()).collect()
    }

    /// The error completes "a certificate that …".
    pub fn check_as_leaf(&self, is_ecdsa: bool) -> Result<(), &'static str> {
        if self.extensions_map().is_err() {
            return Err("repeats an extension; have it reissued");
        }
        if self.extension(TLS_FEATURE) == Some(MUST_STAPLE) {
            return Err("demands OCSP stapling; have it reissued without must-staple");
        }
        let may_sign = |usage| matches!(only(BITS, usage), Some([_, 0x80..=0xff, ..]));
        if is_ecdsa && !self.extension(OID_X509_EXT_KEY_USAGE.as_bytes()).is_none_or(may_sign) {
            return Err("may not sign; have it reissued with the key usage digitalSignature");
        }
        let names = self.alternative_names();
        match self.subject().iter_common_name().next() {
            Some(name) if name.as_slice().is_empty() => Err(
                "has an empty common name; have it reissued with a name there, or no such field",
            ),
            None if !names.iter().any(|name| matches!(name.0, DNS_NAME | URI | IP_ADDRESS))
                || !names.iter().all(is_alternative_name) =>
            {
                Err("names no host; have it reissued with a DNS subject alternative name")
            }
            _ => Ok(()),
        }
    }

    fn extension(&self, oid: &[u8]) -> Option<&'a [u8]> {
        self.0.extensions().iter().find(|found| found.oid.as_bytes() == oid).map(|e| e.value)
    }

    fn alternative_names(&self) -> Vec<Value<'a>> {
        self.extension(OID_X509_EXT_SUBJECT_ALT_NAME.as_bytes())
            .and_then(der::sequence)
            .unwrap_or_default()
    }
}

impl<'a> Deref for Certificate<'a> {
    type Target = X509Certificate<'a>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Whether `content` is a run of values that pass `test`.
fn holds(content: &[u8], test: impl Fn(&[Value]) -> bool) -> bool {
    der::values(content).is_some_and(|values| test(&values))
}

/// Whether each value in `content` has this tag, and content that passes `test`.
fn each(content: &[u8], tag: u8, test: impl Fn(&[u8]) -> bool) -> bool {
    holds(content, |values| values.iter().all(|value| value.0 == tag && test(value.1)))
}

fn is_certificate(der: &[u8]) -> bool {
    matches!(der::sequence(der).as_deref(), Some([(SEQUENCE, body), (SEQUENCE, algorithm), (BITS, _)])
        if holds(body, is_body) && is_algorithm(algorithm))
}

fn is_body(fields: &[Value]) -> bool {
    const VERSION: u8 = explicit(0);
    let (version, fields) = match fields {
        [(VERSION, [INTEGER, 1, version @ 0..=2]), rest @ ..] => (version + 1, rest),
        _ => (1, fields),
    };
    let [
        (INTEGER, _),
        (SEQUENCE, algorithm),
        (SEQUENCE, issuer),
        (SEQUENCE, validity),
        (SEQUENCE, subject),
        (SEQUENCE, key),
        optional @ ..,
    ] = fields
    else {
        return false;
    };
    let is_time = |value: &Value| matches!(value.0, UTC_TIME | GENERALIZED_TIME);
    is_algorithm(algorithm)
        && is_name(issuer)
        && is_name(subject)
        && holds(validity, |times| times.len() == 2 && times.iter().all(is_time))
        && holds(key, |key| matches!(key, [(SEQUENCE, kind), (BITS, _)] if is_algorithm(kind)))
        && optional.is_sorted_by(|a, b| a.0 < b.0)
        && optional.iter().all(|field| is_optional_field(version, field))
}

fn is_optional_field(version: u8, &(tag, content): &Value) -> bool {
    if tag == explicit(3) {
        version == 3
            && only(SEQUENCE, content).is_some_and(|list| each(list, SEQUENCE, is_extension))
    } else {
        version >= 2 && [implicit(1), implicit(2)].contains(&tag) && is_well_formed(BITS, content)
    }
}

fn is_extension(content: &[u8]) -> bool {
    holds(content, |v| matches!(v, [(OID, _), (OCTETS, _)] | [(OID, _), (BOOLEAN, _), (OCTETS, _)]))
}

fn is_algorithm(content: &[u8]) -> bool {
    holds(content, |v| matches!(v, [(OID, _)] | [(OID, _), (NULL | OID | SEQUENCE, _)]))
}

fn is_name(content: &[u8]) -> bool {
    let is_attribute = |content: &[u8]| {
        holds(content, |v| matches!(v, [(OID, _), (tag, _)] if is_string(*tag) || *tag == BITS))
    };
    each(content, SET, |set| !set.is_empty() && each(set, SEQUENCE, is_attribute))
}

fn is_string(tag: u8) -> bool {
    // Numeric, printable, teletex and IA5 strings, whose bytes BoringSSL does not check.
    matches!(tag, UTF8 | UCS2 | UCS4 | 0x12..=0x14 | 0x16)
}

/// If BoringSSL cannot read one name, Envoy sees none.
fn is_alternative_name(&(tag, content): &Value) -> bool {
    let is_plain = |v: &[Value]| matches!(v, [(tag, _)] if is_string(*tag) || [OCTETS, SEQUENCE].contains(tag));
    match tag {
        EMAIL | DNS_NAME | URI => true,
        IP_ADDRESS => matches!(content.len(), 4 | 16),
        DIRECTORY_NAME => only(SEQUENCE, content).is_some_and(is_name),
        OTHER_NAME => holds(
            content,
            |v| matches!(v, [(OID, _), (OTHER_NAME, value)] if holds(value, is_plain)),
        ),
        _ => false,
    }
}
