//! What a tool call may do, going by the annotations in its server's tool list. They are the
//! server's own claims, and nothing verifies them. For a built-in tool, the table of editors says.

use midwire_protocol::clients::ToolKind;
use midwire_protocol::{Json, KnownClient, Message};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToolEffect {
    ReadOnly,
    /// It writes, and is marked as not destructive.
    Additive,
    /// Its server does not say. MCP's defaults then assume a destructive write.
    #[default]
    Unstated,
    Destructive,
}

impl ToolEffect {
    fn of(annotations: Json) -> Self {
        let [read_only, destructive] = annotations.fields(["readOnlyHint", "destructiveHint"]);
        // `destructiveHint` has a meaning only for a tool that is not read-only.
        match (read_only.map(Json::text), destructive.map(Json::text)) {
            (Some("true"), _) => Self::ReadOnly,
            (_, Some("true")) => Self::Destructive,
            (_, Some("false")) => Self::Additive,
            _ => Self::Unstated,
        }
    }

    fn of_built_in(kind: ToolKind) -> Self {
        match kind {
            ToolKind::Read | ToolKind::Planning => Self::ReadOnly,
            ToolKind::Shell => Self::Unstated,
            ToolKind::Write { .. } | ToolKind::Edit { .. } | ToolKind::Patch { .. } => {
                Self::Destructive
            }
        }
    }

    /// What `is:write` matches.
    pub fn may_write(self) -> bool {
        self != Self::ReadOnly
    }

    /// What `is:destructive` matches.
    pub fn may_destroy(self) -> bool {
        matches!(self, Self::Unstated | Self::Destructive)
    }
}

/// The effect of each tool, as one session last listed it.
#[derive(Debug, Default)]
pub struct ToolEffects(FxHashMap<Box<str>, ToolEffect>);

impl ToolEffects {
    /// For a session of an agent's built-in tools, which has no list.
    pub fn built_in(client: &KnownClient) -> Self {
        let tools = client.built_in.iter().map(|fact| fact.value);
        Self(tools.map(|tool| (tool.name.into(), ToolEffect::of_built_in(tool.kind))).collect())
    }

    /// Takes in one page of `tools/list`.
    pub fn learn(&mut self, reply: &Message) {
        let tools = reply.result.and_then(|result| result.get("tools")).map(Json::items);
        for tool in tools.unwrap_or_default() {
            let [name, annotations] = tool.fields(["name", "annotations"]);
            let Some(name) = name.and_then(Json::as_str) else { continue };
            match annotations.map(ToolEffect::of).unwrap_or_default() {
                ToolEffect::Unstated => self.0.remove(&*name),
                effect => self.0.insert(name.into(), effect),
            };
        }
    }

    pub fn of(&self, tool: &str) -> ToolEffect {
        self.0.get(tool).copied().unwrap_or_default()
    }
}
