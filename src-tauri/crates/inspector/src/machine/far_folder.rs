//! A temporary folder on the far machine, and moving files to and from it in chunks.

use std::fs::File;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use midwire_traffic::text::units::size;
use midwire_traffic::{Failure, FailureCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::connection::MachineConnection;
use crate::transfers::{self, CHUNK_BYTES, Chunk};

const LONGEST_PATH: usize = 4096;

/// It is deleted when this is dropped, or by the far side if the connection is gone.
pub struct FarFolder<'a> {
    connection: &'a MachineConnection,
    /// Text, and no `Path`: it means nothing on this machine.
    path: String,
}

impl<'a> FarFolder<'a> {
    pub fn begin(connection: &'a MachineConnection) -> Result<Self, Failure> {
        match connection.call("transfer_begin", &Value::Null)? {
            Value::String(path) if path.len() <= LONGEST_PATH => Ok(Self { connection, path }),
            _ => Err(unexpected()),
        }
    }

    pub fn path_of(&self, name: &str) -> String {
        let separator = if self.path.starts_with('/') { '/' } else { '\\' };
        format!("{}{separator}{name}", self.path)
    }

    /// Returns the path of the copy. `on_sent` gets the size of each chunk.
    pub fn upload(
        &self,
        name: &str,
        file: &File,
        original: &Path,
        mut on_sent: impl FnMut(u64),
    ) -> Result<String, Failure> {
        loop {
            let bytes = transfers::next_chunk(file)
                .map_err(|error| Failure::io("read", original, &error))?;
            let data = BASE64_STANDARD.encode(&bytes);
            let request = json!({ "folder": self.path, "name": name, "data": data });
            self.connection.call("transfer_append", &request)?;
            on_sent(bytes.len() as u64);
            if (bytes.len() as u64) < CHUNK_BYTES {
                return Ok(self.path_of(name));
            }
        }
    }

    /// `on_chunk` also gets the share that is done.
    pub fn download<E: From<Failure>>(
        &self,
        name: &str,
        largest: u64,
        mut on_chunk: impl FnMut(&[u8], f64) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut offset, mut announced) = (0, None);
        while announced != Some(offset) {
            let request = json!({ "folder": self.path, "name": name, "offset": offset });
            let answer = self.connection.call("transfer_read", &request)?;
            let chunk = Chunk::deserialize(answer).map_err(|_| unexpected())?;
            let file_size = *announced.get_or_insert(chunk.file_size);
            if file_size > largest {
                let message =
                    format!("At most {} can be saved from another machine.", size(largest));
                return Err(Failure::bad_request(message).into());
            }
            let due = CHUNK_BYTES.min(file_size - offset);
            let bytes = transfers::decode(&chunk.data).filter(|bytes| bytes.len() as u64 == due);
            offset += due;
            #[expect(clippy::cast_precision_loss, reason = "it is for a progress bar")]
            on_chunk(&bytes.ok_or_else(unexpected)?, offset as f64 / file_size.max(1) as f64)?;
        }
        Ok(())
    }
}

impl Drop for FarFolder<'_> {
    fn drop(&mut self) {
        let _ = self.connection.call("transfer_end", &json!(self.path));
    }
}

pub fn unexpected() -> Failure {
    Failure::new(FailureCode::Io, "The other machine's answer makes no sense.")
}
