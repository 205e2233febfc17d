//! Stands in for DNS and the identity providers.

use std::sync::Arc;

use serde_json::json;

use crate::api::Snapshot;
use crate::api::remote::{Answer, Answers, Query};
use crate::gatewayapi::{Translation, Translator};

/// The public half of a P-256 key.
pub(super) const JWKS: &str = r#"{"keys":[{"kty":"EC","crv":"P-256",
    "x":"axfR8uEsQkf4vOblY6RA8ncDfYEt6zOg9KE5RdiYwpY","y":"T-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU"}]}"#;

/// Translates until every query has its answer. The host `down.test` has none to give.
pub fn answered(translator: &mut Translator, snapshot: &Snapshot) -> Translation {
    let mut given: Option<Answers> = None;
    loop {
        let translation = translator.translate(snapshot);
        let answers = answers_to(&translation);
        if given.as_ref() == Some(&answers) {
            return translation;
        }
        translator.set_answers(given.insert(answers));
    }
}

pub fn answers_to(translation: &Translation) -> Answers {
    translation.queries.keys().map(|query| (query.clone(), answer(query))).collect()
}

fn answer(query: &Query) -> Result<Answer, Arc<str>> {
    if query.subject().contains("down.test") {
        return Err("it is down".into());
    }
    let Query::Document { url, .. } = query else {
        return Ok(Answer::Addresses([[192, 0, 2, 1].into()].into()));
    };
    let document = match url.strip_suffix("/.well-known/openid-configuration") {
        Some(issuer) => json!({
            "issuer": issuer,
            "authorization_endpoint": format!("{issuer}/authorize"),
            "token_endpoint": format!("{issuer}/token"),
            "end_session_endpoint": format!("{issuer}/leave"),
            "jwks_uri": format!("{issuer}/keys"),
        }),
        None => serde_json::from_str(JWKS).unwrap(),
    };
    Ok(Answer::Document(document.into()))
}
