//! Header changes, whether a policy or a route's filter asks for them.

use std::collections::BTreeMap;

use crate::api::filter::{Header, HeaderModifier};
use crate::api::policy::{self, traffic as spec};
use crate::gatewayapi::report::fault::Fault;
use crate::gatewayapi::report::field::Field;
use crate::ir::{HeaderChanges, MutableHeader, Text};

/// Far above the CRDs' limit, and below Envoy's.
const MAX_HEADER_CHANGES: usize = 256;

pub fn compile(at: &Field, spec: &HeaderModifier) -> Result<HeaderChanges, Fault> {
    if spec.set.len() + spec.add.len() + spec.remove.len() > MAX_HEADER_CHANGES {
        return Err(at.unsupported(format_args!("may change at most {MAX_HEADER_CHANGES} headers")));
    }
    // Within one list the first entry for a header counts; a header in two lists is invalid.
    let mut lists = BTreeMap::new();
    let mut claim = |at: &Field, list, text: &str| {
        let name = at.parse(text, MutableHeader::new)?;
        match lists.insert(name.clone(), list) {
            Some(other) if other != list => {
                Err(at.refuse(text, format_args!("is also in {other}; keep one action for it")))
            }
            earlier => Ok(earlier.is_none().then_some(name)),
        }
    };
    let mut changes = HeaderChanges::default();
    for (list, specs, into) in
        [("set", &spec.set, &mut changes.set), ("add", &spec.add, &mut changes.add)]
    {
        for (at, Header { name, value }) in at.each(list, specs) {
            if let Some(name) = claim(&at.key("name"), list, name)? {
                into.push((name, at.key("value").parse(value, Text::new)?));
            }
        }
    }
    for (at, name) in at.each("remove", &spec.remove) {
        changes.remove.extend(claim(&at, "remove", name)?);
    }
    Ok(changes)
}

pub fn read(at: &Field, spec: &spec::HeaderChanges) -> Result<HeaderChanges, Fault> {
    let list = |headers: &Option<Vec<policy::Header>>| {
        let header =
            |it: &policy::Header| Header { name: it.name.clone(), value: it.value.clone() };
        headers.iter().flatten().map(header).collect()
    };
    let remove = spec.remove.clone().unwrap_or_default();
    compile(at, &HeaderModifier { set: list(&spec.set), add: list(&spec.add), remove })
}

/// Adds to `into` the changes to those headers that `is_free` still allows.
pub fn add(
    changes: &HeaderChanges,
    into: &mut HeaderChanges,
    mut is_free: impl FnMut(&MutableHeader) -> bool,
) {
    into.set.extend(changes.set.iter().filter(|(name, _)| is_free(name)).cloned());
    into.add.extend(changes.add.iter().filter(|(name, _)| is_free(name)).cloned());
    into.remove.extend(changes.remove.iter().filter(|name| is_free(name)).cloned());
}
