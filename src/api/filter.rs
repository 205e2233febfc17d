//! The filters of HTTPRoute and GRPCRoute.

use super::reference::{LocalRef, ServiceRef};
use super::{open_enum, resource_structs};

open_enum!(FilterType {
    RequestHeaderModifier,
    ResponseHeaderModifier,
    RequestMirror,
    RequestRedirect,
    UrlRewrite = "URLRewrite",
    Cors = "CORS",
    ExternalAuth,
    ExtensionRef
});
open_enum!(PathModifierType { ReplaceFullPath, ReplacePrefixMatch });
open_enum!(AuthProtocol { Http = "HTTP", Grpc = "GRPC" });

resource_structs! {
    pub struct Filter {
        pub r#type: FilterType,
        pub request_header_modifier: Option<Box<HeaderModifier>>,
        pub response_header_modifier: Option<Box<HeaderModifier>>,
        pub request_mirror: Option<Box<Mirror>>,
        pub request_redirect: Option<Box<Redirect>>,
        pub url_rewrite: Option<Box<UrlRewrite>>,
        pub cors: Option<Box<Cors>>,
        pub external_auth: Option<Box<ExternalAuth>>,
        pub extension_ref: Option<Box<LocalRef>>,
    }

    #[serde(default)]
    pub struct HeaderModifier {
        pub set: Vec<Header>,
        pub add: Vec<Header>,
        pub remove: Vec<String>,
    }

    pub struct Header {
        pub name: String,
        pub value: String,
    }

    pub struct Mirror {
        pub backend_ref: ServiceRef,
        pub percent: Option<i32>,
        pub fraction: Option<Fraction>,
    }

    pub struct Fraction {
        pub numerator: i32,
        #[serde(default = "hundred")]
        pub denominator: i32,
    }

    pub struct Redirect {
        pub scheme: Option<String>,
        pub hostname: Option<String>,
        pub path: Option<PathModifier>,
        pub port: Option<i32>,
        #[serde(default = "found")]
        pub status_code: i32,
    }

    pub struct UrlRewrite {
        pub hostname: Option<String>,
        pub path: Option<PathModifier>,
    }

    pub struct PathModifier {
        pub r#type: PathModifierType,
        pub replace_full_path: Option<String>,
        pub replace_prefix_match: Option<String>,
    }

    pub struct Cors {
        #[serde(default)]
        pub allow_origins: Vec<String>,
        #[serde(default)]
        pub allow_credentials: bool,
        #[serde(default)]
        pub allow_methods: Vec<String>,
        #[serde(default)]
        pub allow_headers: Vec<String>,
        #[serde(default)]
        pub expose_headers: Vec<String>,
        #[serde(default = "five_seconds")]
        pub max_age: i32,
    }

    pub struct ExternalAuth {
        pub protocol: AuthProtocol,
        pub backend_ref: ServiceRef,
        pub grpc: Option<GrpcAuth>,
        pub http: Option<HttpAuth>,
        pub forward_body: Option<ForwardBody>,
    }

    #[serde(default)]
    pub struct GrpcAuth {
        pub allowed_headers: Vec<String>,
    }

    #[serde(default)]
    pub struct HttpAuth {
        pub path: Option<String>,
        pub allowed_headers: Vec<String>,
        pub allowed_response_headers: Vec<String>,
    }

    #[serde(default)]
    pub struct ForwardBody {
        pub max_size: i64,
    }
}

fn hundred() -> i32 {
    100
}

fn found() -> i32 {
    302
}

fn five_seconds() -> i32 {
    5
}
