//! Who this process runs as.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::{io, ptr};

use widestring::U16CStr;
use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::ConvertSidToStringSidW;
use windows_sys::Win32::Security::{GetTokenInformation, TOKEN_QUERY, TOKEN_USER, TokenUser};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::{byte_size, check};

/// The user's security identifier, as in `S-1-5-21-…`.
pub(super) fn sid() -> io::Result<String> {
    // Aligned for a `TOKEN_USER`, with room behind it for the longest identifier, of 68 bytes.
    let mut buffer = [0u64; 16];
    let (size, mut written) = (byte_size(&buffer), 0);
    let (mut token, mut text) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: each result is used only after its call succeeded. The token has no other owner, the
    // identifier points into `buffer`, and `text` is copied before it is freed.
    unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &raw mut token))?;
        let token = OwnedHandle::from_raw_handle(token);
        let (token, user) = (token.as_raw_handle(), buffer.as_mut_ptr().cast::<TOKEN_USER>());
        check(GetTokenInformation(token, TokenUser, user.cast(), size, &raw mut written))?;
        check(ConvertSidToStringSidW((*user).User.Sid, &raw mut text))?;
        let sid = U16CStr::from_ptr_str(text).to_string_lossy();
        LocalFree(text.cast());
        Ok(sid)
    }
}
