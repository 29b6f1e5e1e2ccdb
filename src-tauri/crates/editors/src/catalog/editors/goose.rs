//! Goose.

use midwire_protocol::clients::table::GOOSE;

use super::{NOT_ENABLED, OTHER, STDIO, typed};
use crate::catalog::PathSpec::{Config, First, Home, On, Variable};
use crate::catalog::System::Windows;
use crate::catalog::restrictions::{RestrictionFiles, texts};
use crate::catalog::rule::{Rule, RuleEffect};
use crate::catalog::{ArgsAre, Client, Http, Naming, Shape};
use crate::syntax::Syntax;

pub(super) const CLIENT: Client = Client {
    restart: "Start a new Goose session.",
    global: &[First(&[
        Variable("GOOSE_PATH_ROOT", "config/config.yaml"),
        On(Windows, &Config("Block/goose/config/config.yaml")),
        Variable("XDG_CONFIG_HOME", "goose/config.yaml"),
        Home(".config/goose/config.yaml"),
    ])],
    syntax: Syntax::Yaml,
    blank: "",
    tables: &[&["extensions"]],
    shape: Shape {
        command: "cmd",
        args: ArgsAre::Required,
        env: "envs",
        naming: Naming::KeyAndField,
        preset: &[STDIO, ("enabled", "true"), ("description", r#""""#), ("timeout", "300")],
        off: NOT_ENABLED,
        http: Http { urls: &["uri"], ..typed("streamable_http") },
        ..Shape::USUAL
    },
    restrictions: Some(&RESTRICTIONS),
    ..OTHER.of(&GOOSE)
};

const RESTRICTIONS: RestrictionFiles = RestrictionFiles {
    prefix: |server| format!("{}__", server.replace(char::is_whitespace, "")),
    global: &[&[First(&[
        Variable("GOOSE_PATH_ROOT", "config/permission.yaml"),
        On(Windows, &Config("Block/goose/config/permission.yaml")),
        Variable("XDG_CONFIG_HOME", "goose/permission.yaml"),
        Home(".config/goose/permission.yaml"),
    ])]],
    rules: |file, _| {
        let lists = [("never_allow", RuleEffect::Deny), ("ask_before", RuleEffect::Ask)];
        let rules = lists.into_iter().flat_map(|(key, effect)| {
            texts(file.get(&["user", key])).map(move |tool| Rule::tools(key, effect, tool))
        });
        rules.collect()
    },
    ..RestrictionFiles::USUAL
};
