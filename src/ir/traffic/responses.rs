//! Error responses to replace, and what to rewrite in the others.

use std::sync::Arc;

pub use crate::api::policy::traffic::{CookieSameSite, ErrorSource};
use crate::ir::{HeaderName, Hostname, MutableHeader, Name, Path, Text, ir_types, is_default};

ir_types! {
    /// A policy's list, which all the rules under it share.
    pub struct PolicyList<T> {
        /// `namespace/name`. It names the list's filter set, which no other tenant can then forge.
        pub policy: Name,
        pub items: Arc<[T]>,
    }

    pub struct ErrorResponses {
        /// The first that matches wins.
        #[serde(flatten)]
        pub replacements: PolicyList<Replacement>,
        /// Only the errors of requests that passed the rule's protection are replaced.
        #[serde(skip_serializing_if = "is_default")]
        pub spares_refusals: bool,
    }

    pub struct Replacement {
        pub codes: Vec<u16>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub source: Option<ErrorSource>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub status: Option<u16>,
        pub content: ErrorContent,
    }

    #[serde(rename_all_fields = "camelCase")]
    pub enum ErrorContent {
        Body { text: Arc<str>, content_type: Text },
        Redirect(Text),
        Page {
            cluster: Name,
            path: Path,
            headers: Vec<(MutableHeader, Text)>,
            #[serde(skip_serializing_if = "is_default")]
            sets_status: bool,
        },
    }

    pub struct CookieRewrite {
        /// With none, it is for every cookie.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub names: Vec<HeaderName>,
        /// The domain to change, or any; and the new one, or none.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub domain: Option<(Option<Hostname>, Option<Hostname>)>,
        /// The start to replace, or the whole path; and what replaces it. Neither has a `;`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub path: Option<(Option<Path>, Path)>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub same_site: Option<CookieSameSite>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub secure: Option<bool>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub http_only: Option<bool>,
    }

    pub struct LocationRewrite {
        pub from: Text,
        pub to: Text,
    }
}

impl ErrorResponses {
    pub fn set_name(&self) -> Name {
        let suffix = if self.spares_refusals { "/admitted" } else { "" };
        format!("{}{suffix}", self.replacements.policy).into()
    }

    /// What replaces this status when the proxy itself answers with it.
    pub fn of_the_proxy(&self, status: u16) -> Option<&Replacement> {
        let mut all = self.replacements.items.iter();
        all.find(|it| it.codes.contains(&status) && it.source != Some(ErrorSource::Backend))
    }
}
