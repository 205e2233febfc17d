//! Standard output, which the reader may close early.

use std::io::{self, BufWriter, ErrorKind, Write};

use anyhow::{Context, Result};

use crate::provider::file::Manifests;

pub const NO_OBJECT: &str = "the input has no object of a kind that Gatewright reads";

#[derive(Clone, Copy, PartialEq)]
pub enum Pipe {
    Open,
    Closed,
}

/// Runs `write` on standard output. A closed pipe, as after `| head`, is not an error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Pipe> {
    let mut output = BufWriter::new(UntilClosed(io::stdout().lock(), Pipe::Open));
    write(&mut output)?;
    output.flush().context("writing to standard output")?;
    Ok(output.get_ref().1)
}

/// Each serialiser wraps I/O errors in its own way, so a closed pipe is caught below them.
struct UntilClosed<W>(W, Pipe);

impl<W> UntilClosed<W> {
    fn if_closed<T>(&mut self, error: io::Error, done: T) -> io::Result<T> {
        if error.kind() != ErrorKind::BrokenPipe {
            return Err(error);
        }
        self.1 = Pipe::Closed;
        Ok(done)
    }
}

impl<W: Write> Write for UntilClosed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).or_else(|error| self.if_closed(error, bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().or_else(|error| self.if_closed(error, ()))
    }
}

/// Writes to standard error, and unlike `eprintln!` does not panic if that is closed.
pub fn complain(severity: &str, message: impl std::fmt::Display) {
    for line in format!("{message:#}").lines() {
        let _ = writeln!(io::stderr(), "{severity}: {line}");
    }
}

pub fn warn_of(manifests: &Manifests) {
    manifests.warnings.iter().for_each(|warning| complain("warning", warning));
    if manifests.origins.is_empty() {
        complain("warning", NO_OBJECT);
    }
}
