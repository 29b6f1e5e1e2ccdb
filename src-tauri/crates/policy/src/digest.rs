//! Hashes that are stored, and so have to stay the same in every release.

use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};

/// In hexadecimal.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// HMAC-SHA-256: without the key, a guess at `bytes` cannot be checked.
pub fn keyed(key: &[u8], bytes: impl AsRef<[u8]>) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key).map(|mac| mac.chain_update(bytes));
    mac.map(|mac| format!("{:x}", mac.finalize().into_bytes())).unwrap_or_default()
}
