//! Whether two proxies' answers to one request are alike.

use std::collections::BTreeSet;

use serde::Serialize;

use super::answer::{Answer, CERTIFICATE, Failure, LOCATION, STATUS};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Difference {
    /// `status`, `certificate`, or a header's name.
    pub field: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Comparison {
    Alike {
        is_not_found: bool,
    },
    Different(Vec<Difference>),
    /// Why the request shows nothing either way.
    Unproven(String),
}

type Outcome = Result<Answer, Failure>;

/// `again` is a second answer of the old proxy. What it changes by itself, such as the nonce in a
/// login's redirect, is not held against the new one.
pub fn compare(old: &Outcome, again: &Outcome, new: &Outcome) -> Comparison {
    let statuses = [old, again, new].map(status);
    let [was, was_again, is] = &statuses;
    let fails = |outcome: &Outcome| outcome.as_ref().map_or(true, |it| it[STATUS].starts_with('5'));
    if fails(old) && fails(new) {
        return Comparison::Unproven(format!("both fail: the old with {was}, the new with {is}"));
    }
    if was != was_again {
        let why = format!("the old gives {was} and then {was_again}; the new gives {is}");
        return Comparison::Unproven(why);
    }
    let (Ok(old), Ok(again), Ok(new)) = (old, again, new) else {
        let (old, new) = (Some(was.clone()), Some(is.clone()));
        return Comparison::Different(vec![Difference { field: STATUS.to_owned(), old, new }]);
    };
    // Under another status, every header may differ.
    let fields = match was == is {
        true => Vec::from_iter(BTreeSet::from_iter(old.keys().chain(new.keys()).map(|it| &**it))),
        false => vec![STATUS, LOCATION, CERTIFICATE],
    };
    let difference = |field: &str| {
        let [old, again, new] = [old, again, new].map(|answer| answer.get(field));
        let is_alike = match old == again {
            true => old == new,
            false => [old, again].iter().any(|old| steady(field, *old) == steady(field, new)),
        };
        let (field, old, new) = (field.to_owned(), old.cloned(), new.cloned());
        (!is_alike).then_some(Difference { field, old, new })
    };
    let differences = Vec::from_iter(fields.into_iter().filter_map(difference));
    match differences.is_empty() {
        true => Comparison::Alike { is_not_found: is == "404" },
        false => Comparison::Different(differences),
    }
}

fn status(outcome: &Outcome) -> String {
    outcome.as_ref().map_or_else(Failure::to_string, |answer| answer[STATUS].clone())
}

/// What is left to compare of a value that changes: a redirect's path, or that a header is there.
fn steady<'a>(field: &str, value: Option<&'a String>) -> Option<&'a str> {
    let value = value?;
    if field == LOCATION { value.split('?').next() } else { Some("") }
}
