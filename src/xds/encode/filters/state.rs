//! Filter state: text that a request carries through the proxy, and that no client can set.

use extensions::filters::common::set_filter_state::v3::{FilterStateValue, filter_state_value};
use extensions::filters::http::set_filter_state::v3::Config;

use crate::xds::encode::proto::{self, Any, core, extensions, pack_any};

/// A filter that gives each key the value of one of Envoy's format strings.
pub fn note(formats: impl IntoIterator<Item = (&'static str, String)>) -> Any {
    let on_request_headers = formats.into_iter().map(|(key, it)| value(key, &it)).collect();
    pack_any(Config { on_request_headers, ..Default::default() })
}

pub fn value(key: &str, format: &str) -> FilterStateValue {
    let format =
        proto::inline(format).map(core::substitution_format_string::Format::TextFormatSource);
    let format = core::SubstitutionFormatString { format, ..Default::default() };
    FilterStateValue {
        key: Some(filter_state_value::Key::ObjectKey(key.to_owned())),
        factory_key: "envoy.string".to_owned(),
        value: Some(filter_state_value::Value::FormatString(format)),
        ..Default::default()
    }
}
