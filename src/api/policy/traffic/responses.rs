//! Error responses to replace, and what to rewrite in the others.

use crate::api::crd::{crd_structs, rule};
use crate::api::policy::{BackendRef, HEADER_NAME, Header, PATH, crd_enums};

crd_enums! {
    pub enum ErrorSource { Backend, Proxy }
    pub enum CookieSameSite { Lax, Strict, None }
}

crd_structs! {
    #[schemars(extend("x-kubernetes-validations" = [rule(
        "[has(self.body), has(self.redirectURL), has(self.page)].exists_one(set, set)",
        "set exactly one of body, redirectURL and page",
    )]))]
    pub struct ErrorResponse {
        /// The statuses to replace.
        #[schemars(length(min = 1, max = 200), inner(range(min = 400, max = 599)))]
        pub codes: Vec<i32>,
        /// Replaces only the errors that a backend sent, or only the proxy's own. Both if unset.
        pub source: Option<ErrorSource>,
        /// The new status. If unset, a redirect has 302 and the others keep the error's.
        #[schemars(range(min = 200, max = 599))]
        pub status_code: Option<i32>,
        /// The new body, as literal text.
        #[schemars(length(max = 16384))]
        pub body: Option<String>,
        /// The type of `body`; `text/plain; charset=utf-8` if unset.
        #[schemars(length(min = 1, max = 256))]
        pub content_type: Option<String>,
        /// Where to redirect the client: an `http` or `https` URL, or a path.
        #[serde(rename = "redirectURL")]
        #[schemars(length(min = 1, max = 2048))]
        pub redirect_url: Option<String>,
        /// A backend that gives the new body and its type.
        pub page: Option<ErrorPage>,
    }

    pub struct ErrorPage {
        /// The backend to ask, with a GET. Unless it answers 200 or the error's status within five
        /// seconds, the error stays as it was.
        pub backend_ref: BackendRef,
        /// The path to ask for; `/` if unset.
        #[schemars(pattern(PATH))]
        pub path: Option<String>,
        /// Headers to send, beside `X-Code`, `X-Format`, `X-Original-URI` and `X-Request-ID`.
        #[schemars(length(max = 8))]
        pub headers: Option<Vec<Header>>,
        /// Gives the client the page's own status and `Location`, whatever they are. An entry's
        /// `statusCode` still wins.
        pub sets_status: Option<bool>,
    }

    pub struct CookieRewrite {
        /// The cookies to change; all if unset.
        #[schemars(length(min = 1, max = 16), inner(pattern(HEADER_NAME)))]
        pub names: Option<Vec<String>>,
        /// Changes `Domain`.
        pub domain: Option<DomainRewrite>,
        /// Changes `Path`.
        pub path: Option<CookiePathRewrite>,
        /// Sets `SameSite`. Browsers take `None` only with `secure: true`.
        pub same_site: Option<CookieSameSite>,
        /// Adds or removes `Secure`.
        pub secure: Option<bool>,
        /// Adds or removes `HttpOnly`.
        pub http_only: Option<bool>,
    }

    pub struct DomainRewrite {
        /// Changes only this domain, whatever its case or leading dot. If unset, every cookie's.
        #[schemars(length(min = 1, max = 254))]
        pub from: Option<String>,
        /// The new domain. If unset the cookie has none, and so belongs to the request's host.
        #[schemars(length(min = 1, max = 254))]
        pub to: Option<String>,
    }

    pub struct CookiePathRewrite {
        /// The start of a path, which `to` replaces. If unset, `to` is every cookie's whole path.
        #[schemars(pattern(PATH))]
        pub from: Option<String>,
        /// The new path, or its new start.
        #[schemars(pattern(PATH))]
        pub to: String,
    }

    pub struct LocationRewrite {
        /// The start of a URL, such as `http://shop:8080/` or `/`.
        #[schemars(length(min = 1, max = 1024))]
        pub from: String,
        /// What replaces it. A path, such as `/shop/`, keeps the client on its own host and scheme.
        #[schemars(length(min = 1, max = 1024))]
        pub to: String,
    }
}
