//! The translator and the encoder together: the bytes depend on the objects alone.

use std::{collections::BTreeMap, net::Ipv4Addr};

use crate::api::{Key, Snapshot};
use crate::gatewayapi::{Translator, generate};
use crate::ir::Plan;
use crate::xds::{Options, encode::Encoder, resource::Config};

#[derive(Default)]
struct Pipeline {
    translator: Translator,
    encoders: BTreeMap<Key, Encoder>,
}

impl Pipeline {
    fn run(&mut self, snapshot: &Snapshot) -> BTreeMap<Key, Config> {
        let new = || Encoder::new(Options::for_pods(Ipv4Addr::UNSPECIFIED.into()));
        let gateways = self.translator.translate(snapshot).gateways;
        let configs = gateways.iter().filter_map(|(gateway, plan)| {
            let Plan::Run(proxy) = plan else { return None };
            let encoder = self.encoders.entry(gateway.clone()).or_insert_with(new);
            Some((gateway.clone(), encoder.update(proxy).clone()))
        });
        configs.collect()
    }
}

#[test]
fn any_edits_and_any_order_of_arrival_give_the_bytes_of_a_fresh_start() {
    for seed in 0..10 {
        let (mut edited, snapshots) = (Pipeline::default(), generate::snapshots(seed, 15));
        for (edit, snapshot) in snapshots.iter().enumerate() {
            let fresh = Pipeline::default().run(snapshot);
            assert!(edited.run(snapshot) == fresh, "seed {seed}, edit {edit}");
        }

        let mut objects = Vec::from_iter(snapshots[0].clone());
        fastrand::Rng::with_seed(seed).shuffle(&mut objects);
        let (mut growing, mut snapshot) = (Pipeline::default(), Snapshot::new());
        for (id, object) in objects {
            snapshot.insert(id, object);
            growing.run(&snapshot);
        }
        assert!(growing.run(&snapshot) == Pipeline::default().run(&snapshot), "seed {seed}");
    }
}
