//! Bytes → documents, one at a time and within limits.

use std::{io::Read, panic::resume_unwind, thread};

use serde::de::IgnoredAny;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{
    DuplicateKeyPolicy, Error, MessageFormatter, NonFiniteFloatPolicy, Options,
    UserMessageFormatter,
};

use super::{node::Node, problem::LineProblem};

pub const MAX_FILE_BYTES: u64 = 1 << 30;
pub const MAX_DEPTH: usize = 128;
/// The parser recurses, and unoptimised it overflows an ordinary thread's stack within the limit.
const STACK_PER_LEVEL: usize = 256 << 10;
const MAX_NODES_PER_DOCUMENT: usize = 50_000_000;
const TOO_MANY_ALIASES: &str = "aliases expand this file too far; write the values out";

/// Hands each document to `each`, up to the first syntax error.
pub fn documents(bytes: &[u8], each: impl FnMut(Node) + Send) -> Result<(), LineProblem> {
    thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(MAX_DEPTH * STACK_PER_LEVEL);
        let parser = parser.spawn_scoped(scope, || parse(bytes, each));
        let parser =
            parser.map_err(|error| LineProblem::new(0, format!("cannot parse: {error}")))?;
        parser.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

fn parse(bytes: &[u8], mut each: impl FnMut(Node)) -> Result<(), LineProblem> {
    let mut input = separate_json_values(bytes);
    // The parser's own count starts again at each document.
    let mut room = max_expanded_size(bytes.len());
    for document in serde_saphyr::read_with_options::<_, Node>(&mut input, options(bytes.len())) {
        let document = document.map_err(|error| describe(&error))?;
        room = room
            .checked_sub(document.size())
            .ok_or_else(|| LineProblem::new(document.line, TOO_MANY_ALIASES))?;
        each(document);
    }
    Ok(())
}

fn max_expanded_size(file_size: usize) -> usize {
    (1 << 20) + 10 * file_size
}

fn options(file_size: usize) -> Options {
    serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_NODES_PER_DOCUMENT,
            max_total_scalar_bytes: max_expanded_size(file_size),
            max_recorded_anchor_bytes: max_expanded_size(file_size),
            max_recorded_anchor_events: 100_000 + 2 * file_size,
            // The limits above bound all of these.
            max_reader_input_bytes: None,
            max_events: usize::MAX,
            max_aliases: usize::MAX,
            max_anchors: usize::MAX,
            max_merge_keys: usize::MAX,
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! {
            max_total_replayed_events: 100_000 + 2 * file_size,
        },
        // Charts repeat keys in kinds that are none of our business.
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        legacy_octal_numbers: true,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        emit_comments: false,
        // A snippet could show a Secret.
        with_snippet: false,
    }
}

fn describe(error: &Error) -> LineProblem {
    let message = match error {
        Error::AliasError { error, .. } => describe(error).message,
        Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => {
            format!("nested more than {MAX_DEPTH} levels deep")
        }
        Error::Budget { breach: BudgetBreach::Nodes { .. }, .. } => {
            format!("more than {MAX_NODES_PER_DOCUMENT} values in one document; split it")
        }
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => TOO_MANY_ALIASES.into(),
        error => UserMessageFormatter.format_message(error).into_owned(),
    };
    LineProblem::new(error.location().map_or(0, |location| location.line()), message)
}

/// Text pasted from a web page has spaces that look right, and upset the parser up to a line later.
pub fn with_hint(mut fault: LineProblem, bytes: &[u8]) -> LineProblem {
    let lines = (1..=fault.line).zip(bytes.split(|byte| *byte == b'\n'));
    let mut suspects = lines.filter(|(number, _)| number + 1 >= fault.line);
    let pasted = suspects.find(|(_, line)| String::from_utf8_lossy(line).contains('\u{a0}'));
    if let Some((number, _)) = pasted {
        fault.message += &format!("; line {number} has a no-break space, so retype its spaces");
    }
    fault
}

/// kubectl takes JSON objects one after another, as `jq` prints them; YAML needs `---` between.
/// The marker shares a line with its object, so that line numbers hold.
fn separate_json_values(bytes: &[u8]) -> Box<dyn Read + '_> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<IgnoredAny>();
    let (mut separated, mut start) = (Vec::new(), 0);
    while bytes[start..].trim_ascii_start().starts_with(b"{")
        && let Some(Ok(_)) = values.next()
    {
        let end = values.byte_offset();
        let rest = bytes[end..].trim_ascii_start();
        if !rest.starts_with(b"{") {
            break;
        }
        let lines = bytes[end..bytes.len() - rest.len()].iter().filter(|b| **b == b'\n').count();
        separated.extend(&bytes[start..end]);
        separated.extend("\n".repeat(lines.max(1)).bytes().chain(*b"--- "));
        start = bytes.len() - rest.len();
    }
    Box::new(std::io::Cursor::new(separated).chain(&bytes[start..]))
}
