//! Standard output, which the reader may close early.

use std::io::{self, BufWriter, ErrorKind, Write};

use anyhow::{Context, Result};

/// Runs `write` on standard output. A closed pipe, as after `| head`, is not an error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut output = BufWriter::new(UntilClosed(io::stdout().lock()));
    write(&mut output)?;
    output.flush().context("writing to standard output")
}

/// Each serialiser wraps I/O errors in its own way, so a closed pipe is caught below them.
struct UntilClosed<W>(W);

impl<W: Write> Write for UntilClosed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).or_else(|error| if_closed(error, bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().or_else(|error| if_closed(error, ()))
    }
}

fn if_closed<T>(error: io::Error, done: T) -> io::Result<T> {
    if error.kind() == ErrorKind::BrokenPipe { Ok(done) } else { Err(error) }
}

/// Writes to standard error, and unlike `eprintln!` does not panic if that is closed.
pub fn complain(severity: &str, message: impl std::fmt::Display) {
    for line in format!("{message:#}").lines() {
        let _ = writeln!(io::stderr(), "{severity}: {line}");
    }
}
