use serde_json::{Value, json};

use super::{CaBundle, KeyPair, pem};
use crate::ir::regex::envoy::{Envoy, extension};

const ACCEPTED: &str =
    "rsa-2048 rsa-encipherment p-256 p-384 p-521 ed25519 only-dns only-ip only-uri";

fn file(name: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/ir/secret/testdata");
    std::fs::read_to_string(format!("{folder}/{name}")).unwrap()
}

/// A certificate and then its key, so it serves as either file.
fn fixture(name: &str) -> String {
    file(&format!("{name}.pem"))
}

fn pair(chain: &str, key: &str) -> Result<KeyPair, String> {
    KeyPair::new(chain.as_bytes(), key.as_bytes())
}

/// One block of a fixture (0 is the certificate, 1 the key) with its DER changed.
fn edited(name: &str, block: usize, edit: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut block = pem::decode(fixture(name).as_bytes()).unwrap().remove(block);
    edit(&mut block.der);
    pem::encode(str::from_utf8(&block.label).unwrap(), &block.der)
}

fn generated(edit: impl FnOnce(&mut rcgen::CertificateParams)) -> String {
    let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ED25519).unwrap();
    let mut params = rcgen::CertificateParams::new(["example.com".to_owned()]).unwrap();
    edit(&mut params);
    params.self_signed(&key).unwrap().pem() + &key.serialize_pem()
}

fn presenting(chain: &str, key: &str) -> Value {
    json!({ "tls_certificates": [{
        "certificate_chain": { "inline_string": chain },
        "private_key": { "inline_string": key },
    }]})
}

fn presenting_pair(pair: &KeyPair) -> Value {
    presenting(pair.chain_pem(), str::from_utf8(pair.key_pem().expose()).unwrap())
}

fn trusting(bundle: &CaBundle) -> Value {
    let own = fixture("p-256");
    let mut context = presenting(&own, &own);
    context["validation_context"] = json!({ "trusted_ca": { "inline_string": bundle.pem() } });
    context
}

fn socket(side: &str, context: &Value) -> Value {
    let message = format!("transport_sockets.tls.v3.{side}TlsContext");
    extension(&message, json!({ "common_tls_context": context }))
}

fn serve(contexts: &[Value]) -> Envoy {
    Envoy::start(contexts.iter().map(|c| json!({ "transport_socket": socket("Downstream", c) })))
}

/// Envoy must load each context both as a server's and as a client's.
fn assert_envoy_loads(contexts: &[Value]) {
    let clusters = contexts.iter().enumerate().map(|(index, context)| {
        json!({ "name": index.to_string(), "transport_socket": socket("Upstream", context) })
    });
    let listener = |context| json!({ "transport_socket": socket("Downstream", context) });
    let envoy = Envoy::with_clusters(contexts.iter().map(listener), clusters.collect());
    let verdicts = envoy.verdicts();
    for (index, context) in contexts.iter().enumerate() {
        assert_eq!(verdicts[&index], Ok(()), "{context}");
    }
}

#[test]
fn envoy_loads_what_we_accept() {
    let mut inputs: Vec<_> =
        ACCEPTED.split(' ').map(|name| (fixture(name), fixture(name))).collect();
    let p256 = fixture("p-256");
    let indented = format!("\u{feff}junk {}\0", p256.replace('\n', "\r\n  "));
    let parameters = pem::encode("EC PARAMETERS", &[5, 0]);
    let endless = generated(|params| params.not_after = rcgen::date_time_ymd(9999, 12, 31));
    inputs.extend([
        (fixture("rsa-2048"), file("rsa-2048.pkcs1.key")),
        (fixture("p-521"), file("p-521.bare.key")),
        (p256.clone(), file("p-256.explicit.key")),
        (p256.clone(), parameters + &file("p-256.sec1.key")),
        (p256.trim_end().to_owned() + &fixture("rsa-1024") + &fixture("ed448"), p256),
        (indented.clone(), indented),
        (endless.clone(), endless),
    ]);
    let mut contexts: Vec<_> =
        inputs.iter().map(|(chain, key)| presenting_pair(&pair(chain, key).unwrap())).collect();
    let roots = ["nameless", "rsa-1024", "rsa-pss", "secp256k1", "nameless"].map(fixture);
    contexts.push(trusting(&CaBundle::new(roots.iter().map(String::as_bytes)).unwrap()));
    assert_envoy_loads(&contexts);
}

#[test]
fn envoy_refuses_what_we_refuse_and_the_error_names_the_file() {
    let whole = |text: String, message| (text.clone(), text, message);
    let with_key = |name, key, message| (fixture(name), key, message);
    let with_chain = |chain, message| (chain, fixture("p-256"), message);
    let flipped = |name, at: usize| edited(name, 1, |der| der[at] ^= 1);
    let unnamed = generated(|params| params.distinguished_name.push(rcgen::DnType::CommonName, ""));
    let mut cases = vec![
        whole(fixture("key-agreement"), "tls.crt starts with a certificate that may not sign"),
        whole(fixture("must-staple"), "demands OCSP stapling"),
        whole(fixture("nameless"), "names no host"),
        whole(fixture("only-email"), "names no host"),
        whole(unnamed, "empty common name"),
        whole(fixture("rsa-three-primes"), "tls.key holds an RSA key that is damaged or has over"),
        with_key("p-256", file("p-256.encrypted.key"), "tls.key is encrypted"),
        with_key("p-256", file("p-256.sec1-encrypted.key"), "tls.key is encrypted"),
        with_key("p-256", edited("p-256", 0, |_| ()), "tls.key holds no PEM private key"),
        with_key("p-256", fixture("only-dns"), "tls.key is not the key"),
        with_key("p-256", fixture("p-384"), "tls.key is not the key"),
        with_key("p-256", fixture("rsa-2048"), "tls.key is not the key"),
        with_key("rsa-2048", fixture("rsa-encipherment"), "tls.key is not the key"),
        with_key("p-521", flipped("p-521", 60), "tls.key is not the key"),
        with_key("ed25519", flipped("ed25519", 30), "tls.key is not the key"),
        with_key("rsa-2048", flipped("rsa-2048", 1000), "tls.key holds a damaged"),
        with_chain(fixture("p-384") + &fixture("p-256"), "before its issuers"),
        with_chain(file("p-256.sec1.key"), "tls.crt holds no PEM certificate"),
        with_chain(fixture("p-256") + &fixture("p-384")[..200], "damaged in PEM block 3"),
        with_chain(fixture("p-256") + &edited("p-384", 0, |der| der.truncate(99)), "malformed"),
    ];
    for name in ["rsa-1024", "rsa-pss", "p-224", "secp256k1", "ed448"] {
        cases
            .push(whole(fixture(name), "tls.crt starts with a certificate that has a kind of key"));
    }
    let contexts: Vec<_> = cases.iter().map(|(chain, key, _)| presenting(chain, key)).collect();
    let envoy = serve(&contexts);
    for (index, (chain, key, message)) in cases.iter().enumerate() {
        let error = pair(chain, key).unwrap_err();
        assert!(error.contains(message), "case {index}: {error}");
        assert!(!key.lines().any(|line| line.len() == 64 && error.contains(&line[..12])));
        assert!(envoy.verdicts()[&index].is_err(), "Envoy takes case {index}: {message}");
    }
}

/// `SECRET_CASES=5000` makes a longer run.
#[test]
fn envoy_loads_whatever_we_accept_with_a_byte_changed() {
    let count = std::env::var("SECRET_CASES").map_or(400, |count| count.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(1);
    let mut contexts = Vec::new();
    for _ in 0..count {
        let name = rng.choice(["p-256", "only-dns", "only-ip", "ed25519", "rsa-2048"]).unwrap();
        let block = usize::from(rng.u8(..5) == 0);
        let mut files = [fixture(name), fixture(name)];
        files[block] = edited(name, block, |der| {
            let at = rng.usize(..der.len());
            der[at] = if rng.bool() { der[at] ^ 1 << rng.u8(..8) } else { rng.u8(..0x40) };
        });
        contexts.extend(pair(&files[0], &files[1]).as_ref().map(presenting_pair));
        if block == 0 {
            contexts.extend(CaBundle::new([files[0].as_bytes()]).as_ref().map(trusting));
        }
    }
    assert!(contexts.len() > count / 4, "too few cases pass to show anything");
    // Each listener holds a file descriptor.
    contexts.chunks(500).for_each(assert_envoy_loads);
}

#[test]
fn a_key_pasted_among_certificates_goes_no_further() {
    let both = fixture("p-256");
    let certificate = edited("p-256", 0, |_| ());
    assert_eq!(pair(&both, &both).unwrap().chain_pem(), certificate);
    assert_eq!(CaBundle::new([both.as_bytes()]).unwrap().pem(), certificate);
}

#[test]
fn a_dump_shows_names_expiry_and_a_fingerprint() {
    let pair = pair(&fixture("p-256"), &fixture("p-256")).unwrap();
    assert_eq!(pair.dns_names(), ["example.com", "*.example.com"]);
    assert_eq!(pair.not_after().to_string(), "2126-12-01T12:41:43Z");
    let expected = json!({
        "certificates": ["CN=example.com sha256:350b1527292a4183"],
        "dnsNames": pair.dns_names(),
        "notAfter": pair.not_after(),
        "key": "[redacted]",
    });
    assert_eq!(json!(pair), expected);
}

#[test]
fn a_bundle_is_refused_rather_than_trusted_in_part() {
    let good = fixture("p-256");
    for (other, message) in [
        ("junk".to_owned(), "holds no PEM certificate"),
        (good.clone() + &pem::encode("X509 CRL", &[0]), "revocation list"),
        (good.clone() + &pem::encode("TRUSTED CERTIFICATE", &[0]), "trust settings"),
        (good.clone() + &pem::encode("PKCS7", &[0]), "PKCS#7"),
    ] {
        let error = CaBundle::new([good.as_bytes(), other.as_bytes()]).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
    assert!(CaBundle::new([]).is_err());
}
