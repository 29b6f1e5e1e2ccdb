//! Turns intercept, breakpoints and the duplicate-call guard on and off.

use midwire_capture::Home;
use midwire_policy::filter::Filter;
use midwire_proxy::DUPLICATE_GUARD_KEY;
use midwire_proxy::control::{Control, Switch, Trap};

use super::InterceptState;
use crate::settings::Settings;
use crate::{Failure, FailureCode};

pub fn state(home: &Home) -> InterceptState {
    InterceptState { traps: Switch::traps_in_force(home), guarded: guarded(home) }
}

/// A broken settings file is named elsewhere, and must not hide that intercept is on.
pub(super) fn guarded(home: &Home) -> Vec<String> {
    let guarded = Settings::load(home).and_then(|settings| settings.get(DUPLICATE_GUARD_KEY));
    guarded.ok().flatten().unwrap_or_default()
}

/// Adds to what is held already. Returns how many running proxies were told.
pub fn switch_on(home: &Home, mut trap: Trap) -> Result<usize, Failure> {
    trap.filter = trap.filter.filter(|filter| !filter.trim().is_empty());
    if let Some(Err(mistake)) = trap.filter.as_deref().map(Filter::parse) {
        return Err(Failure::new(FailureCode::BadRequest, format!("{mistake}.")));
    }
    change(home, |traps| {
        if !traps.contains(&trap) {
            traps.push(trap);
        }
    })
}

/// What it alone held goes on.
pub fn unset(home: &Home, trap: &Trap) -> Result<usize, Failure> {
    change(home, |traps| traps.retain(|other| other != trap))
}

/// Ends intercept and every breakpoint, whoever set them.
pub fn switch_off(home: &Home) -> Result<usize, Failure> {
    change(home, Vec::clear)
}

pub fn guard(home: &Home, server: &str, is_on: bool) -> Result<(), Failure> {
    Settings::update(home, |settings| {
        if is_on {
            return settings.add_to_list(DUPLICATE_GUARD_KEY, server);
        }
        settings.remove_from_list(DUPLICATE_GUARD_KEY, server);
        Ok(())
    })?;
    Control::reload_all(home);
    Ok(())
}

fn change(home: &Home, edit: impl FnOnce(&mut Vec<Trap>)) -> Result<usize, Failure> {
    let told = Switch::change(home, edit)
        .map_err(|error| Failure::io("write", &Switch::path(home), &error))?;
    Ok(told.len())
}
