//! Matches the addresses that a fleet has to those that its Gateway asks for.

use std::net::IpAddr;

use crate::ir::{AddressRequest, Fleet, Routability};
use crate::message::{Assignment, FleetFault, FleetState};

pub const NOT_ASSIGNED: &str = "AddressNotAssigned";

/// `state` comes with the fleet's usual addresses, and with no fault but one of theirs. Where the
/// Gateway names a routability, it is left with one address for each entry that can have one.
pub fn assign(state: &mut FleetState, fleet: Option<&Fleet>, cluster_ips: &[String]) {
    let in_cluster = cluster_ips.iter().map(|address| (address.clone(), Routability::Cluster));
    state.routability = in_cluster.collect();
    let Some(fleet) = fleet else { return };
    if !fleet.address_requests.is_empty() {
        return assign_each(state, &fleet.address_requests, cluster_ips);
    }
    state.assignment = match &state.fault {
        _ if state.addresses.is_empty() && fleet.addresses.is_empty() => None,
        Some(fault) => Some(Assignment::Nothing(fault.message.clone())),
        None => Some(Assignment::Whole),
    };
}

fn assign_each(state: &mut FleetState, requests: &[AddressRequest], cluster_ips: &[String]) {
    let usual = std::mem::take(&mut state.addresses);
    let mut found: Vec<Option<&String>> = vec![None; requests.len()];
    // The entries that have the least choice go first.
    let mut order = Vec::from_iter(requests.iter().enumerate());
    order.sort_by_key(|(_, it)| (it.value.is_none(), it.routability.is_usual()));
    for (index, AddressRequest { value, routability }) in order {
        let offered = match routability {
            Routability::Default | Routability::Sentinel => &usual[..],
            Routability::Cluster => cluster_ips,
            Routability::Unknown(_) => &[],
        };
        let suits = |address: &&String| {
            let is_wanted = value.is_none_or(|value| address.parse() == Ok(value));
            is_wanted && !found.contains(&Some(*address))
        };
        let is_hostname = |address: &&String| address.parse::<IpAddr>().is_err();
        found[index] = offered.iter().filter(suits).min_by_key(is_hostname);
    }
    let mut problems = Vec::new();
    for (index, (request, address)) in requests.iter().zip(found).enumerate() {
        let Some(address) = address else {
            problems.push(format!("spec.addresses[{index}]: {}", problem(request, cluster_ips)));
            continue;
        };
        state.addresses.push(address.clone());
        if request.routability == Routability::Sentinel {
            state.routability.insert(address.clone(), Routability::Sentinel);
        }
    }
    let (message, has_none) = (problems.join(". "), state.addresses.is_empty());
    state.fault = has_none.then(|| FleetFault { reason: NOT_ASSIGNED, message: message.clone() });
    state.assignment = Some(match (has_none, problems.is_empty()) {
        (true, _) => Assignment::Nothing(message),
        (false, true) => Assignment::Whole,
        (false, false) => Assignment::Partial(message),
    });
}

fn problem(
    AddressRequest { value, routability }: &AddressRequest,
    cluster_ips: &[String],
) -> String {
    match (routability, value) {
        (Routability::Unknown(name), _) => Routability::refusal(name),
        (Routability::Cluster, _) if cluster_ips.is_empty() => {
            "needs the cluster IP of a Service that Gatewright runs, and there is none".to_owned()
        }
        (Routability::Cluster, Some(value)) => format!(
            "the Service has the cluster IP {}, which cannot change to {value}; delete the Service \
             to have it made again",
            cluster_ips.join(" and ")
        ),
        (_, Some(value)) => format!("the Gateway has not been given {value}"),
        (_, None) => "the Gateway has no address of this kind to spare".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Entries are `routability=value`. Gives the same of each address, then what is lacking.
    fn assigned(entries: &[&str], usual: &[&str], cluster_ips: &[&str]) -> (String, Assignment) {
        let strings = |all: &[&str]| Vec::from_iter(all.iter().map(ToString::to_string));
        let request = |entry: &&str| {
            let (routability, value) = entry.split_once('=').unwrap();
            let routability = serde_json::from_value(routability.into()).unwrap();
            AddressRequest { value: value.parse().ok(), routability }
        };
        let fleet = Fleet {
            uid: "".into(),
            class_name: String::new(),
            sockets: Default::default(),
            addresses: Vec::new(),
            address_requests: entries.iter().map(request).collect(),
            labels: Default::default(),
            annotations: Default::default(),
            parameters: Default::default(),
        };
        let mut state = FleetState { addresses: strings(usual), ..Default::default() };
        assign(&mut state, Some(&fleet), &strings(cluster_ips));
        assert_eq!(state.fault.is_some(), state.addresses.is_empty());
        let show = |address: &String| {
            let routability = state.routability.get(address).cloned().unwrap_or_default();
            format!("{}={address}", serde_json::json!(routability).as_str().unwrap())
        };
        (Vec::from_iter(state.addresses.iter().map(show)).join(" "), state.assignment.unwrap())
    }

    #[test]
    fn each_entry_gets_an_address_of_its_own_and_never_one_of_another_scope() {
        let (public, inner) = (&["lb.test", "192.0.2.1"][..], &["10.96.0.2", "fd00::2"][..]);
        for (entries, usual, addresses) in [
            (&["Cluster="][..], public, "Cluster=10.96.0.2"),
            (&["=", "Cluster="], public, "=192.0.2.1 Cluster=10.96.0.2"),
            (&["Cluster=", "Cluster=10.96.0.2"], public, "Cluster=fd00::2 Cluster=10.96.0.2"),
            (&["=", "Cluster="], inner, "Cluster=fd00::2 Cluster=10.96.0.2"),
            (&["testing.x-k8s.io/sentinel="], public, "testing.x-k8s.io/sentinel=192.0.2.1"),
            (&[], &inner[..1], "Cluster=10.96.0.2"),
        ] {
            assert_eq!(assigned(entries, usual, inner), (addresses.to_owned(), Assignment::Whole));
        }
        let (addresses, waiting) = assigned(&["Cluster=", "="], &[], inner);
        assert_eq!(addresses, "Cluster=10.96.0.2");
        assert!(
            matches!(waiting, Assignment::Partial(why) if why.starts_with("spec.addresses[1]"))
        );
        for entry in ["example.com/Vpc=", "testing.x-k8s.io/other=", "Cluster=192.0.2.1"] {
            assert!(
                matches!(assigned(&[entry], public, inner).1, Assignment::Nothing(_)),
                "{entry}"
            );
        }
    }
}
