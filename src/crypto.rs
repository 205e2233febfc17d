//! The algorithms behind every TLS connection that the controller makes or accepts.

use std::sync::Arc;

#[expect(deprecated, reason = "it lacks post-quantum algorithms, but is our one provider")]
pub fn provider() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
