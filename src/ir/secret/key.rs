//! A leaf's public key, and proof that a private key belongs to it.

use pkcs8::der::{Decode, Encode, asn1::OctetStringRef};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier as Oid};
use pkcs8::{PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use ring::{rand::SystemRandom, signature};
use sec1::EcPrivateKey;
use x509_parser::num_bigint::BigUint;

use super::certificate::Certificate;
use super::der::{self, *};
use super::pem;

const RSA: Oid = Oid::new_unwrap("1.2.840.113549.1.1.1");
const ECDSA: Oid = Oid::new_unwrap("1.2.840.10045.2.1");
const ED25519: Oid = Oid::new_unwrap("1.3.101.112");
const P256: Oid = Oid::new_unwrap("1.2.840.10045.3.1.7");
const P384: Oid = Oid::new_unwrap("1.3.132.0.34");
const P521: Oid = Oid::new_unwrap("1.3.132.0.35");

const UNSUPPORTED: &str = "has a kind of key that Envoy does not take; have it reissued for an \
    RSA key of 2048 to 8192 bits, or an ECDSA key on P-256, P-384 or P-521";
const MALFORMED: &str = "holds a damaged private key; copy it in again";
const MISMATCH: &str = "is not the key of the first certificate in tls.crt; use the key that the \
    certificate was issued for, and put that certificate before its issuers";

pub struct Curve {
    oid: Oid,
    /// The bytes in a scalar or a coordinate.
    width: usize,
    /// Whether a scalar gives an uncompressed point.
    is_pair: fn(&[u8], &[u8]) -> bool,
}

static CURVES: [Curve; 3] = [
    Curve {
        oid: P256,
        width: 32,
        is_pair: |d, q| is_ring_pair(&signature::ECDSA_P256_SHA256_ASN1_SIGNING, d, q),
    },
    Curve {
        oid: P384,
        width: 48,
        is_pair: |d, q| is_ring_pair(&signature::ECDSA_P384_SHA384_ASN1_SIGNING, d, q),
    },
    Curve { oid: P521, width: 66, is_pair: is_p521_pair },
];

fn is_ring_pair(kind: &'static signature::EcdsaSigningAlgorithm, d: &[u8], q: &[u8]) -> bool {
    signature::EcdsaKeyPair::from_private_key_and_public_key(kind, d, q, &SystemRandom::new())
        .is_ok()
}

/// Envoy takes this curve, but ring lacks it.
fn is_p521_pair(d: &[u8], q: &[u8]) -> bool {
    let keys = (p521::SecretKey::from_slice(d), p521::PublicKey::from_sec1_bytes(q));
    matches!(keys, (Ok(secret), Ok(public)) if secret.public_key() == public)
}

pub enum PublicKey<'a> {
    Rsa { modulus: BigUint, exponent: BigUint },
    Ecdsa(&'static Curve, &'a [u8]),
    Ed25519(&'a [u8]),
}

impl<'a> PublicKey<'a> {
    /// The error completes "a certificate that …".
    pub fn of(leaf: &'a Certificate) -> Result<Self, &'static str> {
        Self::parse(leaf.public_key().raw).ok_or(UNSUPPORTED)
    }

    fn parse(info: &'a [u8]) -> Option<Self> {
        let info = SubjectPublicKeyInfoRef::from_der(info).ok()?;
        let key = info.subject_public_key.as_bytes()?;
        match (info.algorithm.oid, info.algorithm.parameters) {
            (RSA, Some(parameters)) if parameters.is_null() => {
                let [modulus, exponent] = naturals(key)?;
                let usable = (2048..=8192).contains(&modulus.bits())
                    && (2..=33).contains(&exponent.bits())
                    && modulus.bit(0)
                    && exponent.bit(0);
                usable.then_some(Self::Rsa { modulus, exponent })
            }
            (ECDSA, Some(parameters)) if key.starts_with(&[4]) => {
                let oid: Oid = parameters.decode_as().ok()?;
                Some(Self::Ecdsa(CURVES.iter().find(|curve| curve.oid == oid)?, key))
            }
            (ED25519, None) => Some(Self::Ed25519(key)),
            _ => None,
        }
    }

    /// The first private key in `text`, if it is this key's. The error completes "the file …".
    pub fn private_pem(&self, text: &[u8]) -> Result<String, String> {
        let blocks = pem::decode(text)?;
        let block = blocks.iter().find(|block| block.label.ends_with(b"PRIVATE KEY")).ok_or(
            "holds no PEM private key; it needs a block such as -----BEGIN PRIVATE KEY-----",
        )?;
        let (algorithm, key) = match &block.label[..] {
            b"PRIVATE KEY" => unwrap_pkcs8(&block.der).ok_or(MALFORMED)?,
            b"RSA PRIVATE KEY" => (RSA, &block.der[..]),
            b"EC PRIVATE KEY" => (ECDSA, &block.der[..]),
            label if label.starts_with(b"ENCRYPTED ") => {
                return Err("is encrypted; remove the passphrase with `openssl pkey`".into());
            }
            _ => return Err("is not in PKCS#8, PKCS#1 or SEC1 form; convert it to one".into()),
        };
        Ok(match (self, algorithm) {
            (Self::Rsa { modulus, exponent }, RSA) => rsa_pem(modulus, exponent, key),
            (Self::Ecdsa(curve, point), ECDSA) => ecdsa_pem(curve, point, key),
            (Self::Ed25519(public), ED25519) => ed25519_pem(public, key),
            _ => Err(MISMATCH),
        }?)
    }
}

/// The algorithm and the key within. `pkcs8` would refuse a key for the optional fields after these.
fn unwrap_pkcs8(der: &[u8]) -> Option<(Oid, &[u8])> {
    let [(INTEGER, _), (SEQUENCE, algorithm), (OCTETS, key), ..] = der::sequence(der)?[..] else {
        return None;
    };
    let [(OID, algorithm), ..] = der::values(algorithm)?[..] else { return None };
    Some((Oid::from_bytes(algorithm).ok()?, key))
}

/// A sequence of exactly `N` integers, none negative or longer than the largest modulus.
fn naturals<const N: usize>(der: &[u8]) -> Option<[BigUint; N]> {
    let natural = |value: Value| match value {
        (INTEGER, digits @ &[0..=0x7f, ..]) if digits.len() <= 1025 => {
            Some(BigUint::from_bytes_be(digits))
        }
        _ => None,
    };
    der::sequence(der)?.into_iter().map(natural).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// Checks the same equations as BoringSSL; ring would refuse sizes and exponents that it takes.
fn rsa_pem(modulus: &BigUint, exponent: &BigUint, key: &[u8]) -> Result<String, &'static str> {
    let [version, n, e, d, p, q, d_p, d_q, q_inverse] = naturals(key)
        .ok_or("holds an RSA key that is damaged or has over two primes; use another")?;
    if (&n, &e) != (modulus, exponent) {
        return Err(MISMATCH);
    }
    let one = BigUint::from(1u8);
    let inverts = |a: &BigUint, b: &BigUint, modulus: &BigUint| a * b % modulus == one;
    let is_factor = |prime: &BigUint, d_prime: &BigUint| {
        *prime > one && {
            let order = prime - &one;
            inverts(&d, &e, &order) && *d_prime == &d % &order
        }
    };
    let consistent = version == BigUint::ZERO
        && &p * &q == n
        && d < n
        && is_factor(&p, &d_p)
        && is_factor(&q, &d_q)
        && q_inverse < p
        && inverts(&q, &q_inverse, &p);
    consistent.then(|| pem::encode("RSA PRIVATE KEY", key)).ok_or(MALFORMED)
}

/// Keeps the scalar alone: the curve and the point come from the certificate. `sec1` cannot read
/// a key that spells out its curve, which Envoy takes.
fn ecdsa_pem(curve: &Curve, point: &[u8], key: &[u8]) -> Result<String, &'static str> {
    let Some(&[(INTEGER, [1]), (OCTETS, scalar), ..]) = der::sequence(key).as_deref() else {
        return Err(MALFORMED);
    };
    let digits = BigUint::from_bytes_be(scalar).to_bytes_be();
    let scalar = [vec![0; curve.width.checked_sub(digits.len()).ok_or(MISMATCH)?], digits].concat();
    if !(curve.is_pair)(&scalar, point) {
        return Err(MISMATCH);
    }
    let parameters = Some(curve.oid.into());
    let key = EcPrivateKey { private_key: &scalar, parameters, public_key: Some(point) };
    let key = key.to_der().map_err(|_| MALFORMED)?;
    Ok(pem::encode("EC PRIVATE KEY", &key))
}

/// Writes the first version of PKCS#8, the only one that BoringSSL reads.
fn ed25519_pem(public: &[u8], key: &[u8]) -> Result<String, &'static str> {
    let seed = only(OCTETS, key).ok_or(MALFORMED)?;
    signature::Ed25519KeyPair::from_seed_and_public_key(seed, public).map_err(|_| MISMATCH)?;
    let algorithm = AlgorithmIdentifierRef { oid: ED25519, parameters: None };
    let key = OctetStringRef::new(key)
        .and_then(|key| PrivateKeyInfoRef::new(algorithm, key).to_der())
        .map_err(|_| MALFORMED)?;
    Ok(pem::encode("PRIVATE KEY", &key))
}
