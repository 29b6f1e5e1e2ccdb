//! The options of a wrapped entry that choose private logging.

use crate::config::Config;
use crate::entries::{Booking, Draft};
use crate::splice::{self, Edit, LaunchText};
use crate::view::{ConfigFault, ConfigFaultKind, Logging, RecordDepth};

pub(crate) fn draft(config: &Config, name: &str, logging: Logging) -> Result<Draft, ConfigFault> {
    let old = &config.document;
    let not_wrapped =
        || ConfigFault::new(ConfigFaultKind::Changed, format!("\"{name}\" is not wrapped."));
    let entry = old.entry(name).ok_or_else(not_wrapped)?;
    let (launch, wrapped) = entry.launch.as_ref().zip(entry.wrapped()).ok_or_else(not_wrapped)?;
    let mut draft = Draft::of(old)?;
    if wrapped.logging == logging {
        return Ok(draft);
    }

    let mut options = Vec::new();
    if logging.record == RecordDepth::Calls {
        options.extend(["--record", "calls"]);
    }
    options.extend(logging.redact_parameters.then_some("--redact-parameters"));

    let words = launch.arguments();
    // The place of `--`, or of `--url`.
    let dashes = wrapped.program_index - 1;
    if let Some(source) = &old.source {
        let kept = (0..dashes).filter(|index| !wrapped.logging_words.contains(index));
        let kept = kept.map(|index| words[index].value.as_str());
        let arguments: Vec<_> =
            kept.chain(options).chain([words[dashes].value.as_str()]).map(String::from).collect();
        draft.new = old.rewrapped(source, entry, &arguments)?;
    } else {
        let gap = &old.text[words[dashes].span.end..words[dashes + 1].span.start];
        let separator = if splice::is_bare(gap) { gap } else { ", " };
        let text: String = options.iter().flat_map(|word| ["\"", word, "\"", separator]).collect();
        let start = words[dashes].span.start;
        draft.new = old.with_edits(vec![Edit::replace(&(start..start), text)])?;
        // From the back, so that the spans before stay true.
        for &index in wrapped.logging_words.iter().rev() {
            let edits = splice::remove(&draft.new.text, words[index].span.clone());
            draft.new = draft.new.with_edits(edits)?;
        }
    }

    let changed = draft.new.entry(name).and_then(|it| it.launch.as_ref());
    draft.booking = Booking::Rewrapped {
        name: name.into(),
        from: LaunchText::of(&old.text, launch),
        to: LaunchText::of(&draft.new.text, changed.ok_or_else(not_wrapped)?),
    };
    draft.servers.push(name.into());
    Ok(draft)
}
