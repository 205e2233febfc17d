//! DirectResponse: an answer that needs no backend.

use super::Header;
use crate::api::crd::crd_structs;

#[cfg(test)]
impl crate::api::crd::generate::CustomKind for DirectResponse {
    const KIND: crate::api::Kind = crate::api::Kind::DirectResponse;
    const COLUMNS: &[[&str; 3]] = &[["Status", "integer", ".spec.statusCode"]];
}

crd_structs! {
    /// A fixed response. An HTTPRoute's rule names it in an `ExtensionRef` filter, with
    /// `group: gatewright.dev` and `kind: DirectResponse`, and then has no `backendRefs`.
    pub struct DirectResponse {
        /// The response's status.
        #[schemars(range(min = 200, max = 599))]
        pub status_code: i32,
        /// The response's headers. A body's `content-type` is `text/plain` unless set here.
        #[schemars(length(max = 32))]
        pub headers: Option<Vec<Header>>,
        /// The response's body, as literal text.
        #[schemars(length(max = 16384))]
        pub body: Option<String>,
    }
}
