//! Asks a real Envoy for its verdict on many filter chains at once.
//!
//! `--mode validate` stops at the first fault, but a running Envoy judges each listener by itself.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::{fs, sync::mpsc, thread, time::Duration};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::Regex;

const PATIENCE: Duration = Duration::from_secs(300);

pub struct Envoy {
    process: Child,
    folder: TempDir,
    /// Its messages up to the time that it began to serve.
    pub log: Vec<String>,
}

/// `config` as the extension whose message is `envoy.extensions.{message}`.
pub fn extension(message: &str, mut config: Value) -> Value {
    config["@type"] = format!("type.googleapis.com/envoy.extensions.{message}").into();
    json!({ "name": message, "typed_config": config })
}

impl Envoy {
    /// Gives each chain a listener on a Unix socket, numbered in order.
    pub fn start(chains: impl IntoIterator<Item = Value>) -> Self {
        Self::with_clusters(chains, Vec::new())
    }

    /// Panics if Envoy refuses any of the clusters.
    pub fn with_clusters(chains: impl IntoIterator<Item = Value>, clusters: Vec<Value>) -> Self {
        let folder = TempDir::new().unwrap();
        let listener = |(index, chain): (usize, Value)| {
            json!({
                "@type": "type.googleapis.com/envoy.config.listener.v3.Listener",
                "name": index.to_string(),
                "address": { "pipe": { "path": folder.path().join(index.to_string()) } },
                "filter_chains": [chain],
            })
        };
        let listeners: Vec<_> = chains.into_iter().enumerate().map(listener).collect();
        let path = folder.path().join("listeners.json");
        fs::write(&path, json!({ "resources": listeners }).to_string()).unwrap();
        let bootstrap = json!({
            "node": { "id": "test", "cluster": "test" },
            "static_resources": { "clusters": clusters },
            "dynamic_resources": { "lds_config": { "path_config_source": { "path": path } } },
            "layered_runtime": { "layers": [{ "name": "test", "static_layer": {
                "re2.max_program_size.error_level": Regex::MAX_PROGRAM_SIZE,
                // Makes it log the size of every program.
                "re2.max_program_size.warn_level": 0,
            }}]},
        });
        let path = folder.path().join("bootstrap.json");
        fs::write(&path, bootstrap.to_string()).unwrap();
        let process = Command::new("envoy")
            .args(["--disable-hot-restart", "--concurrency", "1", "--log-format", "%v"])
            .arg("--config-path")
            .arg(path)
            .stderr(Stdio::piped())
            .spawn()
            .expect("envoy should be on the PATH; `make test` puts it there");
        let mut envoy = Self { process, folder, log: Vec::new() };
        envoy.read_log();
        envoy
    }

    fn read_log(&mut self) {
        let (sender, lines) = mpsc::channel();
        let stderr = BufReader::new(self.process.stderr.take().unwrap());
        thread::spawn(move || stderr.split(b'\n').try_for_each(|line| sender.send(line).ok()));
        while self.log.last().is_none_or(|line| line != "starting main dispatch loop") {
            let Ok(Ok(line)) = lines.recv_timeout(PATIENCE) else {
                panic!("Envoy did not start: {:#?}", self.log);
            };
            self.log.push(String::from_utf8_lossy(&line).into_owned());
        }
    }

    /// By listener: whether Envoy took it, or why not.
    pub fn verdicts(&self) -> HashMap<usize, Result<(), &str>> {
        let mut verdicts = HashMap::new();
        for line in self.log.iter().filter(|line| line.starts_with("lds: ")) {
            let Some(Ok(index)) = line.split('\'').nth(1).map(str::parse) else { continue };
            if let Some((_, reason)) = line.split_once("' config rejected: ") {
                verdicts.insert(index, Err(reason));
            } else if line.starts_with("lds: add/update listener") {
                verdicts.insert(index, Ok(()));
            }
        }
        verdicts
    }

    /// Sends `request` to a listener, and reads until it closes the connection.
    pub fn exchange(&self, listener: usize, request: &str) -> String {
        let mut stream =
            UnixStream::connect(self.folder.path().join(listener.to_string())).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }
}

impl Drop for Envoy {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
