use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as P256, EcdsaKeyPair, KeyPair};
use serde_json::{Value, json};

use super::{Site, object, route_with};

pub const JWT: &str = "jwt: {extensionRefs: [{name: issuer}], audiences: [api],
    claimsToHeaders: [{claim: sub, header: x-subject}, {claim: org.name, header: x-org}]}";

pub struct Signer(EcdsaKeyPair);

impl Signer {
    pub fn new() -> Self {
        let random = SystemRandom::new();
        let key = EcdsaKeyPair::generate_pkcs8(&P256, &random).unwrap();
        Self(EcdsaKeyPair::from_pkcs8(&P256, key.as_ref(), &random).unwrap())
    }

    /// A part of the public key, as a key set spells it.
    pub fn coordinate(&self) -> String {
        BASE64.encode(&self.0.public_key().as_ref()[1..33])
    }

    pub fn jwks(&self) -> String {
        let (x, y) = self.0.public_key().as_ref()[1..].split_at(32);
        json!({ "keys": [{ "kty": "EC", "crv": "P-256", "x": BASE64.encode(x), "y": BASE64.encode(y) }] }).to_string()
    }

    /// An `authorization` value for valid claims, but for `changes`.
    pub fn bearer(&self, changes: Value) -> String {
        let mut claims = json!({ "iss": "https://issuer.test", "aud": "api", "sub": "ann" });
        json_patch::merge(&mut claims, &changes);
        let signed =
            [r#"{"alg":"ES256"}"#, &claims.to_string()].map(|part| BASE64.encode(part)).join(".");
        let signature = self.0.sign(&SystemRandom::new(), signed.as_bytes()).unwrap();
        format!("Bearer {signed}.{}", BASE64.encode(signature))
    }
}

pub fn issuer(jwks: &str) -> String {
    object(
        "GatewayExtension",
        "issuer",
        &format!("jwt: {{issuer: 'https://issuer.test', jwks: {{{jwks}}}}}"),
    )
}

#[tokio::test]
async fn a_token_is_checked_its_claims_decide_and_its_key_rotates() {
    let by_claims = "authorization: {rules: [
        {action: Allow, claims: [{name: groups, values: [staff]}]},
        {action: Allow, claims: [{name: scope, values: [write]}]}]}";
    let manifests = |signer: &Signer| {
        let routes = route_with("app", JWT) + &route_with("staff", &format!("{JWT}, {by_claims}"));
        routes + &issuer(&format!("inline: '{}'", signer.jwks()))
    };
    let (signer, next) = (Signer::new(), Signer::new());
    let site = Site::start(&manifests(&signer)).await;
    let with = |path, signer: &Signer, changes| {
        site.get(path).header("authorization", &signer.bearer(changes))
    };
    let seen =
        with("/app", &signer, json!({})).header("x-org", "forged").reaches("app").await.headers;
    assert_eq!((&*seen["x-subject"], seen.get("x-org")), ("ann", None));
    let nested = with("/app", &signer, json!({ "org": { "name": "acme" } }));
    assert_eq!(nested.reaches("app").await.headers["x-org"], "acme");
    assert_eq!(site.get("/app").status().await, 401);
    for (path, signer, changes, expected) in [
        ("/app", &next, json!({}), 401),
        ("/app", &signer, json!({ "exp": 1000 }), 401),
        ("/app", &signer, json!({ "iss": "https://other.test" }), 401),
        ("/app", &signer, json!({ "aud": "other" }), 403),
        ("/staff", &signer, json!({ "groups": ["guests"] }), 403),
        ("/staff", &signer, json!({ "groups": ["guests", "staff"] }), 200),
        ("/staff", &signer, json!({ "scope": "read write" }), 200),
    ] {
        assert_eq!(with(path, signer, changes.clone()).status().await, expected, "{changes}");
    }

    let mut connection = site.get("/open").hold().await;
    site.change_to(&manifests(&next));
    with("/app", &next, json!({})).reaches("app").await;
    assert_eq!(with("/app", &signer, json!({})).status().await, 401);
    connection.expect_open().await;
    site.change_to(&(route_with("app", JWT) + &issuer("inline: '{}'")));
    with("/app", &next, json!({})).answers(500).await;
}

#[tokio::test]
async fn a_token_from_either_issuer_will_do_if_it_is_for_that_issuers_audience() {
    let (first, second) = (Signer::new(), Signer::new());
    let other =
        format!("jwt: {{issuer: other, audiences: [shop], jwks: {{inline: '{}'}}}}", second.jwks());
    let manifests = [
        route_with("app", "jwt: {extensionRefs: [{name: issuer}, {name: other}]}"),
        issuer(&format!("inline: '{}'", first.jwks())),
        object("GatewayExtension", "other", &other),
    ];
    let site = Site::start(&manifests.concat()).await;
    for (signer, changes, passes) in [
        (&first, json!({}), true),
        (&second, json!({ "iss": "other", "aud": "shop" }), true),
        (&second, json!({ "iss": "other" }), false),
        (&second, json!({ "aud": "shop" }), false),
    ] {
        let request = site.get("/app").header("authorization", &signer.bearer(changes.clone()));
        assert_eq!(request.status().await == 200, passes, "{changes}");
    }
}
