//! `${NAME}` and `${NAME:-default}` in a config's texts.

use std::env;

/// Fills in each variable. The error is the name of one that has no value and no default.
pub fn expand(mut text: &str, value_of: impl Fn(&str) -> Option<String>) -> Result<String, &str> {
    let mut expanded = String::new();
    while let Some((before, rest)) = text.split_once("${")
        && let Some((inner, after)) = rest.split_once('}')
    {
        let value = match inner.split_once(":-") {
            Some((name, default)) => value_of(name).unwrap_or_else(|| default.into()),
            None => value_of(inner).ok_or(inner)?,
        };
        expanded.extend([before, &value]);
        text = after;
    }
    Ok(expanded + text)
}

/// A variable of this process, which editors also write as `env:NAME`.
pub fn own(name: &str) -> Option<String> {
    env::var(name.strip_prefix("env:").unwrap_or(name)).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn variables_are_filled_in_or_the_missing_one_is_named() {
        let expand = |text| super::expand(text, |name| (name == "A").then(|| "1".into()));
        assert_eq!(expand("x${A}${B:-2}$C ${").unwrap(), "x12$C ${");
        assert_eq!(expand("Bearer ${input:token}"), Err("input:token"));
    }
}
