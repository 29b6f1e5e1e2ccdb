//! One window for each home folder.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

use midwire_capture::Home;
use tauri::{AppHandle, Config, Manager, WebviewWindow};

/// Instances find each other by the app's identifier, so every other home gets one of its own.
pub fn scope_to(home: &Home, config: &mut Config) {
    if !home.is_default() {
        let mut hasher = DefaultHasher::new();
        home.root().hash(&mut hasher);
        // No part of a D-Bus name may begin with a digit.
        let _ = write!(config.identifier, ".home{:016x}", hasher.finish());
    }
}

/// Brings the window to the front, as far as the desktop allows.
pub fn raise(app: &AppHandle) -> Option<WebviewWindow> {
    let window = app.get_webview_window("main")?;
    let _ = window.unminimize();
    let _ = window.show();
    let _ = window.set_focus();
    Some(window)
}
