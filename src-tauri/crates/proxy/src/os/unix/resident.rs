//! Keeps the proxy's resident set to the code that relays.

/// Unmaps the clean pages of this program that start-up went through: its relocations, the argument
/// parser, and their neighbours. The kernel maps any that is needed again.
#[cfg(target_os = "linux")]
pub(crate) fn shed_startup_pages() {
    use libc::{c_int, c_void, dl_phdr_info};

    unsafe extern "C" fn shed(program: *mut dl_phdr_info, _: usize, _: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid description, with that many headers.
        let (base, headers) = unsafe {
            let dl_phdr_info { dlpi_addr, dlpi_phdr, dlpi_phnum, .. } = *program;
            (dlpi_addr, std::slice::from_raw_parts(dlpi_phdr, dlpi_phnum.into()))
        };
        let read_only =
            headers.iter().filter(|it| it.p_type == libc::PT_LOAD && it.p_flags & libc::PF_W == 0);
        for segment in read_only {
            // SAFETY: `sysconf` touches no memory.
            let page =
                usize::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }).unwrap_or(1 << 16);
            let [start, end] = [0, segment.p_memsz]
                .map(|offset| usize::try_from(base + segment.p_vaddr + offset).unwrap_or(0));
            let (start, end) = (start.next_multiple_of(page), end / page * page);
            // SAFETY: these whole pages were never writable, so they read the same from the file.
            unsafe {
                libc::madvise(start as *mut c_void, end.saturating_sub(start), libc::MADV_DONTNEED)
            };
        }
        // The program comes first. Libraries are shared with other processes anyway.
        1
    }

    // It would also discard a debugger's breakpoints.
    if !cfg!(debug_assertions) {
        // SAFETY: `shed` ignores the data pointer.
        unsafe { libc::dl_iterate_phdr(Some(shed), std::ptr::null_mut()) };
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn shed_startup_pages() {}
