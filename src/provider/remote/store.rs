//! Where the archive is kept. It holds signing keys, so only the operator may be able to write there.

use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::{fmt, fs, io::ErrorKind, time::Duration};

use anyhow::{Context, Result, ensure};
use k8s_openapi::{ByteString, api::core::v1::Secret};
use kube::api::{Api, PostParams};
use tokio::io::AsyncWriteExt;

use super::archive::FORMAT;
use crate::leader::{Leadership, Role};

const SECRET: &str = "gatewright-lookups";
const DEADLINE: Duration = Duration::from_secs(10);

pub enum AnswerStore {
    /// In the controller's own namespace. Every replica reads it, and the leader writes it.
    Secret(Box<Api<Secret>>, Leadership),
    File(PathBuf),
}

/// What a read found. A write to a Secret fails unless this is still its latest version.
pub(super) enum Stored {
    Nothing,
    Secret(Box<Secret>),
    File(Vec<u8>),
}

impl Stored {
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Nothing => None,
            Self::Secret(secret) => Some(&secret.data.as_ref()?.get(FORMAT)?.0),
            Self::File(bytes) => Some(bytes),
        }
    }
}

impl AnswerStore {
    pub fn in_cluster(client: kube::Client, namespace: &str, leadership: Leadership) -> Self {
        Self::Secret(Api::namespaced(client, namespace).into(), leadership)
    }

    /// Makes the folder if there is none.
    pub fn in_folder(folder: &Path) -> Result<Self> {
        let made = fs::DirBuilder::new().recursive(true).mode(0o700).create(folder);
        let found = (made.and_then(|()| folder.metadata()))
            .with_context(|| format!("cannot create the state folder {}", folder.display()))?;
        let is_ours = [0, rustix::process::geteuid().as_raw()].contains(&found.uid());
        ensure!(
            is_ours && found.mode() & 0o022 == 0,
            "other users could put signing keys in {}; own the folder, and run chmod go-w on it",
            folder.display()
        );
        Ok(Self::File(folder.join(FORMAT)))
    }

    pub(super) fn may_write(&self) -> bool {
        match self {
            Self::Secret(_, leadership) => *leadership.borrow() == Role::Leader,
            Self::File(_) => true,
        }
    }

    pub(super) async fn read(&self) -> Result<Stored> {
        match self {
            Self::Secret(secrets, _) => {
                let secret = in_time(secrets.get_opt(SECRET)).await?;
                Ok(secret.map_or(Stored::Nothing, |secret| Stored::Secret(secret.into())))
            }
            Self::File(path) => match tokio::fs::read(path).await {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(Stored::Nothing),
                read => Ok(Stored::File(read?)),
            },
        }
    }

    pub(super) async fn write(&self, over: Stored, bytes: Vec<u8>) -> Result<()> {
        let holding = |mut secret: Secret, bytes| {
            secret.metadata.name = Some(SECRET.to_owned());
            secret.data.get_or_insert_default().insert(FORMAT.to_owned(), ByteString(bytes));
            secret
        };
        let options = PostParams::default();
        match (self, over) {
            (Self::Secret(secrets, _), Stored::Secret(old)) => {
                in_time(secrets.replace(SECRET, &options, &holding(*old, bytes))).await?;
            }
            (Self::Secret(secrets, _), _) => {
                in_time(secrets.create(&options, &holding(Secret::default(), bytes))).await?;
            }
            (Self::File(path), _) => replace_file(path, &bytes).await?,
        }
        Ok(())
    }
}

impl fmt::Display for AnswerStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Secret(..) => write!(f, "Secret {SECRET}"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

async fn in_time<T>(call: impl Future<Output = kube::Result<T>>) -> Result<T> {
    Ok(tokio::time::timeout(DEADLINE, call).await.context("the API server did not answer")??)
}

/// A crash leaves the old file or the new one.
async fn replace_file(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let staged = path.with_added_extension("new");
    let mut options = tokio::fs::OpenOptions::new();
    let mut file =
        options.write(true).create(true).truncate(true).mode(0o600).open(&staged).await?;
    file.write_all(bytes).await?;
    file.flush().await?;
    file.sync_all().await?;
    tokio::fs::rename(staged, path).await
}

#[test]
fn a_folder_that_others_can_write_is_refused() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::TempDir::new().unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o777)).unwrap();
    let error = AnswerStore::in_folder(folder.path()).err().unwrap();
    assert!(error.to_string().contains("chmod go-w"), "{error}");
}
