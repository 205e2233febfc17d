//! Which of the input's Ingresses are migrated.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use crate::api::ingress::{Ingress, IngressClass};
use crate::api::ingress_options::IngressSettings;
use crate::api::{Key, Kind, Snapshot};
use crate::ingress::{self, Source};

/// cert-manager makes such an Ingress for one challenge, and deletes it minutes later.
const SOLVER: &str = "cm-acme-http-solver-";

pub struct Selection<'a> {
    /// In the order of their keys.
    pub sources: Vec<Source<'a>>,
    /// What was left out, or taken unasked.
    pub warnings: Vec<String>,
}

/// Takes the Ingresses of the settings' classes that are `wanted`, and those that share their hosts.
pub fn select<'a>(
    snapshot: &'a Snapshot,
    settings: &IngressSettings,
    wanted: impl Fn(&Key) -> bool,
) -> Result<Selection<'a>> {
    let of_kind = |kind| snapshot.iter().filter(move |(id, _)| id.kind == kind);
    let takes_classless = settings.without_class
        || of_kind(Kind::IngressClass).any(|(id, class)| {
            settings.classes.contains(&*id.key.name)
                && class.spec().is_ok_and(IngressClass::is_default)
        });
    let (mut candidates, mut other_classes) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (id, object) in of_kind(Kind::Ingress).filter(|(id, _)| !id.key.name.starts_with(SOLVER)) {
        let class = object.addressing::<Ingress>().and_then(Ingress::class);
        if !class.map_or(takes_classless, |class| settings.classes.contains(class)) {
            if wanted(&id.key) {
                other_classes.entry(class).or_default().push(&id.key);
            }
            continue;
        }
        match object.spec() {
            Ok(ingress) => {
                candidates.push(Source { key: &id.key, created: object.meta.created, ingress })
            }
            // Without it, a path that it protects could fall to another Ingress.
            Err(defect) => bail!("{id}: {defect}; correct this field"),
        }
    }

    let taken = whole_hosts(&candidates, &wanted);
    let (sources, left): (Vec<_>, Vec<_>) =
        candidates.iter().copied().partition(|it| taken.contains(it.key));
    let left = Vec::from_iter(left.iter().map(|it| it.key));
    let unasked = Vec::from_iter(taken.into_iter().filter(|key| !wanted(key)));
    let mut warnings =
        Vec::from_iter(other_classes.iter().filter_map(|(class, keys)| match class {
            Some(class) => {
                warning(keys, &format!("left out, of class {class}; see --ingress-class"))
            }
            None => warning(keys, "left out, of no class; see --ingress-without-class"),
        }));
    warnings.extend(warning(&left, "left out, of another namespace; see -A"));
    warnings.extend(warning(&unasked, "taken from another namespace, as a host moves whole"));
    Ok(Selection { sources, warnings })
}

/// One Ingress changes how the others of its host match, and may protect a part of their paths.
fn whole_hosts<'a>(candidates: &[Source<'a>], wanted: impl Fn(&Key) -> bool) -> BTreeSet<&'a Key> {
    let mut by_host = BTreeMap::<String, Vec<&Source>>::new();
    for source in candidates {
        for host in ingress::hosts(source.ingress) {
            by_host.entry(host).or_default().push(source);
        }
    }
    let mut queue = Vec::from_iter(candidates.iter().filter(|source| wanted(source.key)));
    let mut taken = BTreeSet::new();
    while let Some(source) = queue.pop() {
        if taken.insert(source.key) {
            let hosts = ingress::hosts(source.ingress);
            queue.extend(hosts.iter().filter_map(|host| by_host.remove(host)).flatten());
        }
    }
    taken
}

fn warning(ingresses: &[&Key], fate: &str) -> Option<String> {
    Some(format!("Ingress {}: {fate}", super::some_of(ingresses)?))
}
