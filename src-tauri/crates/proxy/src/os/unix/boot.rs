//! A name for this run of the system. It is empty where the system gives none.

#[cfg(not(target_vendor = "apple"))]
pub(crate) fn boot_id() -> String {
    std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default().trim().into()
}

#[cfg(target_vendor = "apple")]
pub(crate) fn boot_id() -> String {
    let mut uuid = [0u8; 64];
    let (name, mut length) = (c"kern.bootsessionuuid".as_ptr(), uuid.len());
    // SAFETY: the call writes at most `length` bytes, and sets nothing.
    unsafe {
        libc::sysctlbyname(name, uuid.as_mut_ptr().cast(), &raw mut length, std::ptr::null_mut(), 0)
    };
    String::from_utf8_lossy(&uuid).trim_end_matches('\0').into()
}
