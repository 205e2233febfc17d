//! HTTP basic authentication.

use crate::xds::encode::proto::{self, extensions::filters::http::basic_auth::v3::BasicAuth};
use crate::{api::core::SecretBytes, ir::MutableHeader};

pub fn filter(users: &SecretBytes, user_header: Option<&MutableHeader>) -> BasicAuth {
    BasicAuth {
        users: proto::inline(&String::from_utf8_lossy(users.expose())),
        forward_username_header: user_header.map(ToString::to_string).unwrap_or_default(),
        ..Default::default()
    }
}
