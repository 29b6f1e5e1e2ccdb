//! How glibc holds the memory of a process that keeps an index for long.

/// glibc's own value at the start.
const MAPPED_FROM_BYTES: libc::c_int = 128 << 10;

/// Keeps each large block in a mapping of its own, which goes back to the system when it is freed.
///
/// By default glibc raises that size whenever such a block is freed, up to 32 MiB. After the first
/// deleted log the index would then grow inside the heap, and leave holes there that stay resident.
///
/// # Safety
///
/// No other thread may be running, since allocations read this setting without a lock.
#[expect(unsafe_code, reason = "std has no access to the allocator's settings")]
pub unsafe fn map_large_blocks() {
    // SAFETY: the caller has the only thread.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, MAPPED_FROM_BYTES) };
}

/// Gives back the pages that small blocks have left free. By itself, glibc only shortens a heap
/// from its end, so one block that lives on keeps all that a deleted log once used.
#[expect(unsafe_code, reason = "std has no access to the allocator")]
pub(crate) fn release_free_pages() {
    // SAFETY: it takes the allocator's own locks, and touches no block that is in use.
    unsafe { libc::malloc_trim(0) };
}
