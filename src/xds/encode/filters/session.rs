//! Session persistence: a cookie or a header names the endpoint.

use envoy_types::pb::envoy::r#type::http::v3::Cookie;
use extensions::filters::http::stateful_session::v3 as stateful;
use extensions::http::stateful_session::{cookie, header};

use crate::ir::Session;
use crate::xds::encode::proto::{self, Any, extensions, pack_any};

pub const NAME: &str = "session";

pub fn idle() -> Any {
    pack_any(stateful::StatefulSession::default())
}

pub fn for_route(session: &Session) -> Any {
    // This filter finds its extension by name, not by type.
    let state = match session {
        Session::Cookie { name, lifetime, permanent } => {
            // Envoy writes any lifetime into `Max-Age`, which a session cookie must not have.
            let ttl = lifetime.filter(|_| *permanent).map(proto::duration);
            let cookie =
                Cookie { name: name.to_string(), ttl, path: "/".to_owned(), ..Default::default() };
            proto::extension(
                "envoy.http.stateful_session.cookie",
                cookie::v3::CookieBasedSessionState { cookie: Some(cookie) },
            )
        }
        Session::Header { name } => proto::extension(
            "envoy.http.stateful_session.header",
            header::v3::HeaderBasedSessionState { name: name.to_string() },
        ),
    };
    let config = stateful::StatefulSession { session_state: Some(state), ..Default::default() };
    pack_any(stateful::StatefulSessionPerRoute {
        r#override: Some(stateful::stateful_session_per_route::Override::StatefulSession(config)),
    })
}
