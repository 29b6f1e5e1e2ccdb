//! How WebKitGTK draws the window.

use std::{env, fs};

const NO_COMPOSITING: &str = "WEBKIT_DISABLE_COMPOSITING_MODE";

/// With no graphics card, as in most virtual machines, WebKitGTK still draws through OpenGL, and
/// emulating that takes several times as long as drawing directly.
///
/// The web view has a setting for this, but Tauri gives access to it only once the view exists,
/// and a view that is switched then ignores the mouse wheel.
///
/// # Safety
///
/// No other thread may be running, since this changes the environment.
#[expect(unsafe_code, reason = "WebKitGTK takes this choice from the environment")]
pub unsafe fn fit_to_hardware() {
    if env::var_os(NO_COMPOSITING).is_none() && !has_graphics_card() {
        // SAFETY: the caller has the only thread.
        unsafe { env::set_var(NO_COMPOSITING, "1") };
    }
}

/// Each card that can draw has a render node.
fn has_graphics_card() -> bool {
    let mut devices = fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    devices.any(|device| device.file_name().to_string_lossy().starts_with("renderD"))
}
