use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use crate::Secret;
use crate::models::Proof;

/// Variables for a workflow to borrow, by name.
pub type Credentials = BTreeMap<String, Secret>;

/// How to connect, for [`Praxis::connect`](crate::Praxis::connect).
#[derive(Clone, Debug)]
pub struct Connect {
    /// Plain http is for loopback only. Without a URL, the client uses a home.
    pub url: Option<String>,
    pub token: Option<Secret>,
    /// A PEM file of the authorities to trust, in place of the public ones.
    pub ca: Option<PathBuf>,
    /// By default `$PRAXIS_HOME`, then the platform's data folder.
    pub home: Option<PathBuf>,
    /// A server that lacks one of these features is refused.
    pub requires: Vec<String>,
    /// How often a request that gets no reply is sent again. The default, ten, takes about eleven seconds.
    pub retries: u32,
}

impl Default for Connect {
    fn default() -> Self {
        Self { url: None, token: None, ca: None, home: None, requires: Vec::new(), retries: 10 }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CommandOptions {
    /// The same id gives the recorded result. By default it is a new one.
    pub request_id: Option<String>,
    /// Refuses the command unless the work order's status still has this revision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_revision: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credentials: Option<Credentials>,
}

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    /// An object, or null for none.
    pub inputs: Value,
    /// A folder of the coordinator's machine. By default, the current one.
    pub cwd: Option<PathBuf>,
    /// Starting again with the same id gives the same work order.
    pub request_id: Option<String>,
    /// By default a home gets those that the workflow names from this process, and a URL gets none.
    pub credentials: Option<Credentials>,
}

#[derive(Clone, Debug)]
pub enum Workflow {
    /// A path on the coordinator's machine, or a name.
    File(String),
    Document(Value),
}

impl From<&str> for Workflow {
    fn from(file: &str) -> Self {
        Self::File(file.into())
    }
}

impl From<&Path> for Workflow {
    fn from(file: &Path) -> Self {
        Self::File(file.to_string_lossy().into())
    }
}

impl From<Value> for Workflow {
    fn from(document: Value) -> Self {
        Self::Document(document)
    }
}
