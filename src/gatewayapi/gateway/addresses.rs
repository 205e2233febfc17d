//! What a Gateway's `addresses` ask for.

use std::net::IpAddr;

use crate::api::gateway::{AddressType, Gateway};
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::SPEC;
use crate::ir::{AddressRequest, Routability};

/// The two fields of a [`Fleet`](crate::ir::Fleet): `addresses` and `address_requests`.
pub fn read(spec: &Gateway) -> Result<(Vec<IpAddr>, Vec<AddressRequest>), Fault> {
    let (mut fixed, mut requests) = (Vec::new(), Vec::new());
    for (at, address) in SPEC.each("addresses", &spec.addresses) {
        if address.r#type != AddressType::IPAddress {
            return Err(at.key("type").unsupported("only IPAddress is supported; use that"));
        }
        // An address with no value asks for whichever the infrastructure assigns.
        let text = Some(address.value.clone()).filter(|text| !text.is_empty());
        let parse = |text: &str| text.parse().map_err(|_| "must be an IPv4 or IPv6 address");
        let value: Option<IpAddr> = at.key("value").parse_optional(&text, parse)?;
        let routability = address.routability.clone();
        if routability.is_usual() {
            fixed.extend(value.filter(|value| !fixed.contains(value)));
        }
        requests.push(AddressRequest { value, routability });
    }
    if requests.iter().all(|request| request.routability == Routability::Default) {
        requests.clear();
    }
    Ok((fixed, requests))
}
