//! Asking a service whether a request may pass.

use super::{HeaderName, HeaderValue, Millis, MutableHeader, Name, Path, Text, ir_types};

/// These frame or direct a message, so a service that could set one could smuggle a request.
pub const CONTROL_HEADERS: [&str; 14] = [
    "authority",
    "connection",
    "content-length",
    "expect",
    "host",
    "http2-settings",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

ir_types! {
    pub struct ExternalAuth {
        pub cluster: Name,
        pub protocol: AuthProtocol,
        /// Sent to the service. With none: every header for gRPC, the essential ones for HTTP.
        pub request_headers: Vec<HeaderName>,
        /// How much of the body to send; 0 for none.
        pub max_body_bytes: u32,
        /// Longer than 0.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub timeout: Option<Millis>,
        /// Where a 401 from the service sends the browser. The request's URL is added to its end.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub sign_in_url: Option<Text>,
        /// Whether only the path and query of the request's URL are added.
        #[serde(skip_serializing_if = "super::is_default")]
        pub signs_in_with_path: bool,
    }

    pub enum AuthProtocol {
        Grpc,
        Http {
            path_prefix: Option<Path>,
            /// In place of the request's path and query, and never beside a prefix.
            #[serde(skip_serializing_if = "Option::is_none")]
            path: Option<Text>,
            /// In place of the request's method.
            #[serde(skip_serializing_if = "Option::is_none")]
            method: Option<Text>,
            /// In place of the request's Host.
            #[serde(skip_serializing_if = "Option::is_none")]
            host: Option<Text>,
            /// Whether to send all of the client's headers, and not only those listed.
            #[serde(skip_serializing_if = "super::is_default")]
            all_headers: bool,
            /// Sent in place of any others of these names. None is a control header.
            #[serde(skip_serializing_if = "Vec::is_empty")]
            set_headers: Vec<(MutableHeader, HeaderValue)>,
            /// Whether every 2xx allows the request, or only 200.
            #[serde(skip_serializing_if = "super::is_default")]
            any_2xx: bool,
            /// Whether to send every header that describes the request, or only those listed.
            #[serde(skip_serializing_if = "super::is_default")]
            describes_request: bool,
            /// Copied to the request. None is a control header.
            response_headers: Vec<HeaderName>,
        },
    }
}

impl ExternalAuth {
    pub fn copied_headers(&self) -> &[HeaderName] {
        match &self.protocol {
            AuthProtocol::Http { response_headers, .. } => response_headers,
            AuthProtocol::Grpc => &[],
        }
    }

    /// Whether only the service may set a copied header. The others are sent to it, to judge.
    pub fn is_forgeable(&self, name: &HeaderName) -> bool {
        &**name != "authorization" && !self.request_headers.contains(name)
    }

    /// A client's own must go, as the service may set none.
    pub fn forgeable_headers(&self) -> impl Iterator<Item = &HeaderName> {
        self.copied_headers().iter().filter(|name| self.is_forgeable(name))
    }
}
