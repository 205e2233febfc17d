//! What the translator needs from outside Kubernetes: it asks, and a provider answers.

use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;

/// The latest good answer to each query, or why there has never been one.
pub type Answers = imbl::OrdMap<Query, Result<Answer, Arc<str>>>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Query {
    /// A DNS name.
    Addresses(Arc<str>),
    Document {
        url: Arc<str>,
        /// PEM; `None` is the system's roots.
        ca_bundle: Option<Arc<str>>,
        /// A body that is not a JSON object with this field is a failure, such as an error page.
        required_field: &'static str,
    },
}

impl Query {
    /// The name or the URL.
    pub fn subject(&self) -> &str {
        let (Self::Addresses(subject) | Self::Document { url: subject, .. }) = self;
        subject
    }
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Answer {
    /// Sorted.
    Addresses(Arc<[IpAddr]>),
    Document(Arc<serde_json::Value>),
}

/// What the operator lets tenants reach.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Reach {
    /// Let routes use Backend objects, which can name any host that the proxies can reach
    #[arg(long = "enable-backends")]
    pub backends: bool,
    /// Let the URLs in GatewayExtensions lead to loopback and link-local addresses
    #[arg(long = "allow-local-provider-addresses")]
    pub local_providers: bool,
    #[arg(skip)]
    pub local_backends: bool,
}

impl Reach {
    /// Whoever writes the files also runs the process.
    pub const FROM_FILES: Self =
        Self { backends: true, local_providers: true, local_backends: true };
}

/// Whether an address is the caller's own machine or its cloud's metadata service.
pub fn is_local(address: IpAddr) -> bool {
    const AWS_METADATA: Ipv6Addr = Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254);
    match address.to_canonical() {
        IpAddr::V4(v4) => v4.is_loopback() || v4.is_link_local() || v4.octets()[0] == 0,
        IpAddr::V6(v6) => {
            v6.is_loopback()
                || v6.is_unspecified()
                || v6.is_unicast_link_local()
                || v6 == AWS_METADATA
        }
    }
}

#[test]
fn every_spelling_of_a_local_address_is_local() {
    let is = |text: &str| is_local(text.parse().unwrap());
    for local in ["127.9.9.9", "0.0.0.0", "169.254.1.1", "::", "::1", "::ffff:127.0.0.1", "fe80::1"]
    {
        assert!(is(local), "{local}");
    }
    assert!(!is("192.0.2.1") && !is("10.0.0.1") && !is("2001:db8::1"));
}
