//! The golden case that `translate` cannot show, as it looks nothing up.

use std::net::Ipv4Addr;

use super::proxies;
use crate::api::crd::generate::check_generated;
use crate::gatewayapi::{Translator, generate};
use crate::xds;

#[test]
fn a_login_whose_provider_has_answered_gives_its_xds() {
    let input = include_str!("../../../internal-testdata/policy-login.in.yaml");
    let snapshot = crate::provider::file::snapshot(input);
    let translation = generate::answered(&mut Translator::default(), &snapshot);
    let (_, proxy) = proxies(&translation).next().unwrap();
    let dump = xds::dump(proxy, &xds::Options::for_pods(Ipv4Addr::UNSPECIFIED.into())).unwrap();
    let yaml = serde_yaml::to_string(&dump).unwrap();
    check_generated("internal-testdata/policy-login.answered.yaml", &yaml);
}
