//! Ties a child's life to ours, so that not even SIGKILL leaves an Envoy holding its ports.
//!
//! Only the child can ask Linux for that, and running code between fork and exec is `unsafe`. So
//! the child starts as a copy of this program, asks, and then becomes Envoy.

use std::os::unix::process::{CommandExt, parent_id};
use std::{env, path::Path, process::Command};

use anyhow::{Context, Result, ensure};

/// Followed by the parent's process ID, the program and its arguments.
const MARKER: &str = "--tethered-to";

/// The child dies with the *thread* that spawns it, so spawn it from the main one.
pub(super) fn command(program: &Path) -> Command {
    if !cfg!(target_os = "linux") {
        return Command::new(program);
    }
    // Unlike our path, this still leads to us after an upgrade has replaced the file.
    let mut command = Command::new("/proc/self/exe");
    command.arg(MARKER).arg(std::process::id().to_string()).arg(program);
    command
}

/// Becomes the program, if this process was started by [`command`].
pub fn exec_if_asked() -> Result<()> {
    let mut args = env::args_os().skip(1);
    let (Some(true), Some(parent), Some(program)) =
        (args.next().map(|first| first == MARKER), args.next(), args.next())
    else {
        return Ok(());
    };
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    ensure!(parent == *parent_id().to_string(), "the parent process has already ended");
    Err(Command::new(&program).args(args).exec())
        .with_context(|| format!("starting {}", program.display()))
}
