//! How WebKitGTK draws the window.

use std::fs;

use tauri::{AppHandle, Manager};
use webkit2gtk::{HardwareAccelerationPolicy, SettingsExt, WebViewExt};

/// With no graphics card, as in most virtual machines, WebKitGTK still draws through OpenGL, and
/// emulating that takes several times as long as drawing directly.
pub fn fit_to_hardware(app: &AppHandle) -> tauri::Result<()> {
    let Some(window) = app.get_webview_window("main").filter(|_| !has_graphics_card()) else {
        return Ok(());
    };
    window.with_webview(|webview| {
        if let Some(settings) = webview.inner().settings() {
            settings.set_hardware_acceleration_policy(HardwareAccelerationPolicy::Never);
        }
    })
}

/// Each card that can draw has a render node.
fn has_graphics_card() -> bool {
    let mut devices = fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    devices.any(|device| device.file_name().to_string_lossy().starts_with("renderD"))
}
