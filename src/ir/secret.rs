//! Key pairs and CA bundles that Envoy's BoringSSL accepts.

use super::ir_types;
use crate::api::core::SecretBytes;

ir_types! {
    pub enum Secret {
        KeyPair(KeyPair),
        CaBundle(CaBundle),
    }

    pub struct KeyPair {
        #[serde(skip)]
        chain: String,
        key: SecretBytes,
    }

    pub struct CaBundle {
        #[serde(skip)]
        certificates: String,
    }
}

impl KeyPair {
    /// From a Secret's `tls.crt` and `tls.key`. The error names which is wrong, and the fix.
    pub fn new(chain: &[u8], key: &[u8]) -> Result<Self, String> {
        let chain = CaBundle::new([chain])?.certificates;
        Ok(Self { chain, key: SecretBytes::new(key.to_vec()) })
    }

    pub fn chain_pem(&self) -> &str {
        &self.chain
    }

    pub fn key_pem(&self) -> &SecretBytes {
        &self.key
    }
}

impl CaBundle {
    /// Joins PEM bundles, each of which must hold a certificate.
    pub fn new<'a>(bundles: impl IntoIterator<Item = &'a [u8]>) -> Result<Self, String> {
        let mut certificates = String::new();
        for bundle in bundles {
            x509_parser::pem::parse_x509_pem(bundle).map_err(|_| "holds no PEM certificate")?;
            certificates += &String::from_utf8_lossy(bundle);
            certificates.push('\n');
        }
        Ok(Self { certificates })
    }

    pub fn pem(&self) -> &str {
        &self.certificates
    }
}
