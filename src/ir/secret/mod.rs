//! Key pairs and CA bundles that Envoy's BoringSSL accepts.
//!
//! What passes is encoded afresh, so Envoy sees nothing that was not checked.

mod certificate;
mod der;
mod key;
mod pem;
#[cfg(test)]
mod tests;

use self::certificate::Certificate;
use self::key::PublicKey;
use super::ir_types;
use crate::api::core::SecretBytes;

ir_types! {
    pub enum Secret {
        KeyPair(KeyPair),
        CaBundle(CaBundle),
        /// What a filter needs, such as a client's secret.
        Generic(SecretBytes),
    }

    pub struct KeyPair {
        #[serde(flatten)]
        chain: Certificates,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        dns_names: Vec<String>,
        not_after: jiff::Timestamp,
        key: SecretBytes,
    }

    pub struct CaBundle {
        #[serde(flatten)]
        roots: Certificates,
        /// Revocation lists, in PEM.
        #[serde(skip_serializing_if = "String::is_empty")]
        revoked: String,
        /// The most intermediate CAs in a chain.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub max_depth: Option<u32>,
    }

    #[derive(Default)]
    struct Certificates {
        #[serde(skip)]
        pem: String,
        /// What a dump shows in place of the PEM.
        #[serde(rename = "certificates")]
        summaries: Vec<String>,
    }
}

impl KeyPair {
    /// From a Secret's `tls.crt` and `tls.key`. The error names which is wrong, and the fix.
    pub fn new(chain: &[u8], key: &[u8]) -> Result<Self, String> {
        let in_chain = |problem: String| format!("tls.crt {problem}");
        let in_leaf = |problem: &str| format!("tls.crt starts with a certificate that {problem}");
        let blocks = pem::decode(chain).map_err(in_chain)?;
        let certificates = Certificate::all(&blocks).map_err(in_chain)?;
        let leaf = &certificates[0];
        let public = PublicKey::of(leaf).map_err(in_leaf)?;
        let key = public.private_pem(key).map_err(|problem| format!("tls.key {problem}"))?;
        leaf.check_as_leaf(matches!(public, PublicKey::Ecdsa(..))).map_err(in_leaf)?;
        let mut chain = Certificates::default();
        chain.extend(&certificates);
        Ok(Self {
            chain,
            dns_names: leaf.dns_names(),
            not_after: leaf.not_after(),
            key: SecretBytes::new(key),
        })
    }

    pub fn chain_pem(&self) -> &str {
        &self.chain.pem
    }

    pub fn key_pem(&self) -> &SecretBytes {
        &self.key
    }

    /// When the leaf expires.
    pub fn not_after(&self) -> jiff::Timestamp {
        self.not_after
    }

    /// The DNS names among the leaf's subject alternative names.
    pub fn dns_names(&self) -> &[String] {
        &self.dns_names
    }
}

impl CaBundle {
    /// Joins PEM bundles, each of which must hold a certificate. The error completes the sentence
    /// "ca.crt …".
    pub fn new<'a>(bundles: impl IntoIterator<Item = &'a [u8]>) -> Result<Self, String> {
        let mut roots = Certificates::default();
        for bundle in bundles {
            let blocks = pem::decode(bundle)?;
            // To drop it would be to trust what its author meant to revoke.
            if blocks.iter().any(|block| block.label == b"X509 CRL") {
                return Err(
                    "holds a revocation list, which counts only in a client CA's ca.crl".into()
                );
            }
            roots.extend(&Certificate::all(&blocks)?);
        }
        if roots.summaries.is_empty() {
            return Err(certificate::NONE.into());
        }
        Ok(Self { roots, revoked: String::new(), max_depth: None })
    }

    /// Adds PEM revocation lists. The error completes the sentence "ca.crl …".
    pub fn revoke(&mut self, lists: &[u8]) -> Result<(), String> {
        let blocks = pem::decode(lists)?;
        let is_list = |block: &pem::Block| {
            block.label == b"X509 CRL"
                && der::sequence(&block.der).is_some()
                && x509_parser::parse_x509_crl(&block.der).is_ok()
        };
        if blocks.is_empty() || !blocks.iter().all(is_list) {
            return Err("must hold only revocation lists, in PEM; see `openssl crl`".into());
        }
        self.revoked.extend(blocks.iter().map(|block| pem::encode("X509 CRL", &block.der)));
        Ok(())
    }

    /// `None` if it has no list.
    pub fn revoked_pem(&self) -> Option<&str> {
        Some(&*self.revoked).filter(|pem| !pem.is_empty())
    }

    pub fn pem(&self) -> &str {
        &self.roots.pem
    }
}

impl Certificates {
    fn extend(&mut self, certificates: &[Certificate]) {
        for certificate in certificates {
            self.pem += &pem::encode("CERTIFICATE", certificate.as_raw());
            self.summaries.push(certificate.summary());
        }
    }
}
