//! `midwire hook CLIENT EVENT`: what agents run around each tool call.
//!
//! An agent may take any exit status but 0 for a denial, and show whatever is on stderr. So this
//! command goes past the usual parser, whose errors do both, and which would add to every call.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, panic};

use midwire_editors::ProxyFlag;
use midwire_home::Home;
use midwire_protocol::hooks::{Agent, Event};
use midwire_proxy::transport::hook;

pub struct HookArgs {
    home: Option<PathBuf>,
    /// Those after `hook`.
    words: Vec<OsString>,
}

impl HookArgs {
    /// `None` if the command line is that of another command.
    pub fn of_this_process() -> Option<Self> {
        let (mut arguments, flag) = (env::args_os().skip(1), ProxyFlag::Home.word());
        let (mut home, mut words) = (None, None::<Vec<_>>);
        while let Some(argument) = arguments.next() {
            let joined =
                argument.to_str().and_then(|word| word.strip_prefix(&flag)?.strip_prefix('='));
            match (&mut words, joined) {
                (_, Some(folder)) => home = Some(folder.into()),
                _ if argument == *flag => home = arguments.next().map(PathBuf::from),
                (Some(words), _) => words.push(argument),
                (None, _) if argument == "hook" => words = Some(Vec::new()),
                (None, _) => return None,
            }
        }
        let words: Vec<OsString> = words?;
        // A typo for `hooks` goes to the usual parser, or its silence would pass for success.
        let first = words.first().and_then(|word| word.to_str());
        let is_typo = matches!(first, Some("install" | "uninstall" | "logging"));
        (!is_typo).then_some(Self { home, words })
    }
}

/// It does nothing with words that it does not know, such as those of a newer Midwire's hooks.
pub fn run(HookArgs { home, words }: HookArgs) {
    panic::set_hook(Box::new(|_| {}));
    if let [client, event] = &words[..]
        && let Some(agent) = client.to_str().and_then(Agent::find)
        && let Some(event) = event.to_str().and_then(Event::find)
        && let Ok(home) = Home::locate(home)
    {
        let _ = panic::catch_unwind(|| hook::run(&home, agent, event));
    }
}
