use std::io::{BufRead, BufReader};
use std::net::{SocketAddr, TcpStream};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::Request;

#[tokio::test]
async fn the_quickstart_prints_a_url_that_works_and_cleans_up() {
    // With its usual port taken the script picks a free one, which no other checkout will want.
    let _usual_ports = [8080, 8081].map(|port| std::net::TcpListener::bind(("127.0.0.1", port)));
    let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/quickstart/run"))
        .arg(env!("CARGO_BIN_EXE_gatewright"))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(script.stdout.take().unwrap()).lines().map(Result::unwrap);
    let url = lines.find_map(|line| Some(line.trim().strip_prefix("curl http://")?.to_owned()));
    let url = url.expect("the script printed no curl line");
    let (address, path) = url.split_at(url.find('/').unwrap());
    let address: SocketAddr = address.parse().unwrap();
    let response = Request::get(address, path).send().await;

    kill_process(Pid::from_child(&script), Signal::TERM).unwrap();
    // The pipe closes once the backend, Gatewright and Envoy have all ended.
    lines.for_each(drop);
    assert!(script.wait().unwrap().success());
    assert_eq!(response.unwrap().body, "Hello from the backend. You asked for /hello\n");
    assert!(TcpStream::connect(address).is_err());
}
