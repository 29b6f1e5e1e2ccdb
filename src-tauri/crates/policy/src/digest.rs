//! Hashes that are stored or handed to another process, and so have to be the same in every build.

use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};

/// In hexadecimal.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// [`sha256`] of several texts. Each has its length before it, so that they cannot run together.
pub fn of_parts(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.as_ref().len() as u64).to_le_bytes());
        hash.update(part);
    }
    format!("{:x}", hash.finalize())
}

/// HMAC-SHA-256: without the key, a guess at `bytes` cannot be checked.
pub fn keyed(key: &[u8], bytes: impl AsRef<[u8]>) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key).map(|mac| mac.chain_update(bytes));
    mac.map(|mac| format!("{:x}", mac.finalize().into_bytes())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_do_not_run_together() {
        assert_eq!(of_parts(["ab", "c"]), sha256("\x02\0\0\0\0\0\0\0ab\x01\0\0\0\0\0\0\0c"));
        assert_ne!(of_parts(["ab", "c"]), of_parts(["a", "bc"]));
    }
}
