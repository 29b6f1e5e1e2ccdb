//! The rules in force: those of `rules.json` or, while that is broken, the last valid ones.

use std::path::PathBuf;
use std::{fs, io};

use midwire_capture::{Home, state};
use midwire_policy::rules::{Mode, RuleSet};

#[derive(Clone, Debug)]
pub struct Rulebook {
    /// `None` when the file is broken and has never been valid. Tool calls are then refused.
    pub rules: Option<RuleSet>,
    /// What is wrong with the file.
    pub fault: Option<String>,
}

impl Default for Rulebook {
    fn default() -> Self {
        Self { rules: Some(RuleSet::default()), fault: None }
    }
}

impl Rulebook {
    pub fn path(home: &Home) -> PathBuf {
        home.root().join("rules.json")
    }

    pub fn last_valid_path(home: &Home) -> PathBuf {
        home.state_file("last-valid-rules.json")
    }

    /// Also keeps a copy of valid rules, and forgets it when the file has been deleted.
    pub fn load(home: &Home) -> Self {
        let (path, copy) = (Self::path(home), Self::last_valid_path(home));
        let cause = match fs::read_to_string(&path) {
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                let _ = fs::remove_file(copy);
                return Self::default();
            }
            Err(error) => error.to_string(),
            Ok(text) => match RuleSet::parse(&text) {
                Err(fault) => fault.to_string(),
                Ok(rules) => {
                    if fs::read_to_string(&copy).ok().as_ref() != Some(&text) {
                        // Without the copy, a later fault stops all calls, which is safe.
                        let _ = home
                            .create_dir(Home::STATE)
                            .and_then(|_| state::replace(&copy, text.as_bytes()));
                    }
                    return Self { rules: Some(rules), fault: None };
                }
            },
        };
        let rules = fs::read_to_string(copy).ok().and_then(|text| RuleSet::parse(&text).ok());
        Self { rules, fault: Some(format!("{}: {cause}", path.display())) }
    }

    /// Calls are checked before they are sent.
    pub fn is_enforced(&self) -> bool {
        self.rules.as_ref().is_none_or(|rules| rules.mode == Mode::Guardrails)
    }

    /// The fault, and what follows from it.
    pub fn warning(&self) -> Option<String> {
        let sequel = if self.rules.is_some() {
            "The last valid rules stay in force"
        } else {
            "Tool calls are refused until it is mended"
        };
        Some(format!("{}. {sequel}.", self.fault.as_ref()?))
    }
}
