//! The destinations, as `settings.json` holds them. They have no `Debug`: they hold credentials.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct OtlpConfig {
    pub endpoint: String,
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// Whether events go out beside the spans.
    pub logs: bool,
    #[serde(default)]
    pub payloads: bool,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoreConfig {
    /// An absolute folder, or `s3://BUCKET/PREFIX`.
    pub location: String,
    pub key_file: PathBuf,
    pub machine: String,
    /// `AWS_*` variables, named in lower case. They are kept here because editors pass none on.
    #[serde(default)]
    pub s3: BTreeMap<String, String>,
}
