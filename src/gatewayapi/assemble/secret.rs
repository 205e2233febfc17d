//! Puts the keys and CA bundles that a Gateway uses in its config.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::api::Key;
use crate::api::core::SecretBytes;
use crate::gatewayapi::engine::Cx;
use crate::gatewayapi::policy::extension::login::form_escaped;
use crate::gatewayapi::report::output;
use crate::gatewayapi::resolve::secret::{
    KeyPairs, SecretId, ca_pem, client_ca_bundle, client_secret,
};
use crate::ir;

fn generic(bytes: &[u8]) -> Arc<ir::Secret> {
    Arc::new(ir::Secret::Generic(SecretBytes::new(bytes.to_vec())))
}

pub fn deliver(cx: &Cx, (gateway, source): &(Key, SecretId)) {
    let secret = match source {
        SecretId::KeyPair(key) => cx.get::<KeyPairs>(key).cloned(),
        SecretId::ClientSecret(key) => {
            client_secret(cx, key).map(|secret| generic(form_escaped(secret).as_bytes()))
        }
        SecretId::CookieKey { secret, .. } => client_secret(cx, secret).map(|secret| {
            let key = ring::hmac::Key::new(ring::hmac::HMAC_SHA256, secret);
            generic(
                BASE64_STANDARD.encode(ring::hmac::sign(&key, source.name().as_bytes())).as_bytes(),
            )
        }),
        SecretId::CaBundle(ids) => ir::CaBundle::new(ids.iter().flat_map(|id| ca_pem(cx, id)))
            .ok()
            .map(|bundle| Arc::new(ir::Secret::CaBundle(bundle))),
        SecretId::ClientCaBundle(ids, max_depth) => client_ca_bundle(cx, ids, *max_depth)
            .ok()
            .map(|bundle| Arc::new(ir::Secret::CaBundle(bundle))),
    };
    match secret {
        Some(secret) => cx.emit::<output::Secrets>((gateway.clone(), source.name()), secret),
        None => output::hold_gateway(cx, gateway),
    }
}
