//! Real nginx, with `server` blocks that a test writes.

use std::net::SocketAddr;
use std::process::{Child, Command};
use std::{env, fs};

use anyhow::ensure;
use tempfile::TempDir;
use tokio::net::TcpStream;

use crate::support::{Certificate, eventually};

pub struct Nginx {
    child: Child,
    _folder: TempDir,
}

impl Nginx {
    /// Waits until it listens at `address`. `servers` serve `certificate` wherever they have TLS.
    pub async fn start(servers: &str, certificate: &Certificate, address: SocketAddr) -> Self {
        let folder = TempDir::new().unwrap();
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let temporary = temporary.map(|name| format!("{name}_temp_path {name};")).concat();
        let config = format!(
            "daemon off; master_process off; pid pid; events {{}}
            http {{
                {temporary} access_log off; port_in_redirect off;
                ssl_certificate tls.pem; ssl_certificate_key tls.pem;
                proxy_set_header Host $host;
                {servers}
            }}"
        );
        fs::write(folder.path().join("nginx.conf"), config).unwrap();
        fs::write(folder.path().join("tls.pem"), certificate.pem() + &certificate.key_pem())
            .unwrap();
        let mut child = Command::new("nginx")
            .env("PATH", env::var("PATH").unwrap() + ":/usr/sbin")
            .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
            .arg(folder.path())
            .spawn()
            .expect("nginx should be on the PATH");
        eventually(async || {
            assert_eq!(child.try_wait()?, None, "nginx refused:\n{servers}");
            ensure!(TcpStream::connect(address).await.is_ok(), "nginx does not listen yet");
            Ok(())
        })
        .await;
        Self { child, _folder: folder }
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
