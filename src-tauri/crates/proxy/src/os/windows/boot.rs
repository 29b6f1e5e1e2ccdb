//! A name for this run of the system. It is empty where the system gives none.

const COUNTER_KEY: &str =
    r"SYSTEM\CurrentControlSet\Control\Session Manager\Memory Management\PrefetchParameters";

pub(crate) fn boot_id() -> String {
    let counter =
        windows_registry::LOCAL_MACHINE.open(COUNTER_KEY).and_then(|key| key.get_u32("BootId"));
    counter.map(|boots| boots.to_string()).unwrap_or_default()
}
