//! Passwords and API keys, from Secrets. No message quotes either.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::identity_header;
use crate::api::ObjectId;
use crate::api::core::SecretBytes;
use crate::api::policy::security::{ApiKey, BasicAuth};
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::Field;
use crate::gatewayapi::resolve::secret::{self, INVALID_SECRET};
use crate::ir::{HeaderName, Method, Text};

pub fn basic(cx: &Cx, policy: &ObjectId, at: &Field, spec: &BasicAuth) -> Result<Method, Fault> {
    let user_header = at.key("userHeader").parse_optional(&spec.user_header, identity_header)?;
    let at = at.key("secretRef");
    let (id, data) = secret::data(cx, policy, &at, &spec.secret_ref)?;
    let only = data.keys().next().filter(|_| data.len() == 1);
    let usual = || [".htpasswd", "auth"].into_iter().find(|key| data.contains_key(*key));
    let key = spec.key.as_ref().or(only).map(String::as_str).or_else(usual).unwrap_or(".htpasswd");
    let unusable = |problem| at.fault(INVALID_SECRET, format_args!("{key} of {id} {problem}"));
    let file =
        data.get(key).ok_or_else(|| unusable("does not exist; add it, or set key".to_owned()))?;
    Ok(Method::Basic { users: htpasswd(file.expose()).map_err(unusable)?, user_header })
}

fn htpasswd(file: &[u8]) -> Result<SecretBytes, String> {
    let file = str::from_utf8(file).map_err(|_| "is not UTF-8 text".to_owned())?;
    let (mut users, mut checked) = (BTreeSet::new(), String::new());
    for (line, number) in file.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (user, hash) = (line.split_once(':'))
            .filter(|(user, _)| !user.is_empty() && Text::new(user).is_ok())
            .ok_or_else(|| {
                format!("has no user:hash on line {number}; write it with `htpasswd -s`")
            })?;
        let digest =
            hash.strip_prefix("{SHA}").and_then(|digest| BASE64_STANDARD.decode(digest).ok());
        if digest.is_none_or(|digest| digest.len() != 20) {
            return Err(format!(
                "has {} on line {number}, which Envoy cannot check; write it with `htpasswd -s`",
                describe(hash)
            ));
        }
        if !users.insert(user) {
            return Err(format!("repeats a user on line {number}; keep one line for each"));
        }
        checked += &format!("{user}:{hash}\n");
    }
    if users.is_empty() {
        return Err("has no users; add one with `htpasswd -s`".to_owned());
    }
    Ok(SecretBytes::new(checked))
}

fn describe(hash: &str) -> &'static str {
    match hash.split('$').nth(1) {
        Some("2" | "2a" | "2b" | "2x" | "2y") => "a bcrypt hash",
        Some("apr1" | "1") => "an MD5 hash",
        Some("5" | "6") => "a SHA-2 crypt hash",
        _ => "a password that is not a {SHA} hash",
    }
}

pub fn api_key(cx: &Cx, policy: &ObjectId, at: &Field, spec: &ApiKey) -> Result<Method, Fault> {
    let header =
        at.key("header").parse(spec.header.as_deref().unwrap_or("x-api-key"), HeaderName::new)?;
    let client_header =
        at.key("clientHeader").parse_optional(&spec.client_header, identity_header)?;
    if client_header.as_deref() == Some(&header) {
        return Err(at.key("clientHeader").unsupported("must differ from header"));
    }
    let at = at.key("secretRef");
    let (id, data) = secret::data(cx, policy, &at, &spec.secret_ref)?;
    let unusable = |problem: String| at.fault(INVALID_SECRET, format_args!("{id} {problem}"));
    let (mut keys, mut seen) = (BTreeMap::new(), BTreeSet::new());
    for (client, key) in data {
        // `echo` leaves a line break behind.
        let key = key.expose().trim_ascii();
        let name = Text::new(client).ok().filter(|name| !name.is_empty());
        let Some(name) = name.filter(|_| !key.is_empty() && key.iter().all(u8::is_ascii_graphic))
        else {
            return Err(unusable(format!(
                "has no usable key for {client:?}; use printable ASCII with no spaces"
            )));
        };
        if !seen.insert(key) {
            return Err(unusable(format!(
                "gives {client:?} another client's key; give each its own"
            )));
        }
        keys.insert(name, SecretBytes::new(key.to_vec()));
    }
    if keys.is_empty() {
        return Err(unusable("has no keys; add an entry for each client".to_owned()));
    }
    Ok(Method::ApiKey { keys, header, client_header })
}

#[cfg(test)]
mod tests {
    use super::*;

    const HASH: &str = "{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g=";

    #[test]
    fn a_file_from_windows_with_comments_reads_as_its_users() {
        let users = htpasswd(format!("\u{feff}# staff\r\n\r\na:{HASH}\r\n").as_bytes()).unwrap();
        assert_eq!(users.expose(), format!("a:{HASH}\n").as_bytes());
    }

    #[test]
    fn a_hash_that_envoy_cannot_check_is_named_and_not_quoted() {
        for (hash, kind) in
            [("$2y$05$hidden", "bcrypt"), ("$apr1$hidden", "MD5"), ("hidden", "not a {SHA}")]
        {
            let error = htpasswd(format!("a:{HASH}\nb:{hash}").as_bytes()).unwrap_err();
            assert!(error.contains(kind) && error.contains("line 2"), "{error}");
            assert!(!error.contains("hidden"), "{error}");
        }
    }
}
