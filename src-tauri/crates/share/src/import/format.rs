//! Tells which tool wrote a file, by its content alone, and has it translated.

use std::io::Read;

use midwire_protocol::is_json;
use serde_json::Value;

use super::document::{self, DocumentHeader};
use super::editor_log::{claude, vscode};
use super::error::ImportError;
use super::payload::is_json_rpc;
use super::source::Source;
use super::stage::StagingArea;
use super::{bare, har, inspector, lines, mcpsnoop, midwire, moka, qai};
use crate::export;

/// How far into a text log its first telling line may be.
const HEAD: u64 = 1 << 20;

/// `own` outlasts the file, because our logs go on from one part to the next.
pub fn translate(
    source: &Source,
    own: &mut midwire::Translator,
    stage: &mut StagingArea,
) -> Result<(), ImportError> {
    let mut head = Vec::new();
    source.preview()?.take(HEAD).read_to_end(&mut head)?;
    if let Some(log) = claude::detect(&head) {
        return log.read(source, stage);
    }
    if let Some(started) = vscode::detect(&head) {
        return vscode::read(source, stage, started);
    }
    let head = String::from_utf8_lossy(&head);
    let first_line = head.trim_start().lines().next().unwrap_or_default().trim_end();
    let opens_document =
        first_line.starts_with('{') || first_line == "[" || first_line.starts_with("[{");
    // A server may print anything before its first message.
    let has_messages = || head.lines().any(|line| is_json_rpc(line.trim()));
    let outline = match DocumentHeader::read(source) {
        Err(_) if !opens_document && has_messages() => return bare::read(source, stage, false),
        Err(ImportError::Json(_)) if !opens_document => return Err(ImportError::UnknownFormat),
        outline => outline?,
    };
    match outline.format.as_ref().and_then(Value::as_str) {
        _ if outline.jsonrpc.is_some() => {
            let is_laid_out = head.trim().contains('\n') && !is_json(first_line.as_bytes());
            bare::read(source, stage, is_laid_out)
        }
        _ if outline.is_in_list && outline.message.and(outline.direction).is_some() => {
            inspector::read(source, stage)
        }
        _ if outline.is_in_list => Err(ImportError::UnknownFormat),
        Some(export::FORMAT) => document::read_export(
            source,
            &outline,
            stage,
            export::VERSION,
            midwire::Translator::of_export,
        ),
        Some("moka-proxy-export") => document::read_export(
            source,
            &outline,
            stage,
            moka::EXPORT_VERSION,
            moka::Translator::of_export,
        ),
        _ if outline.messages.is_some() => qai::read(source, &outline, stage),
        _ if outline.session_id.is_some() => {
            lines::read(source, stage, &mut mcpsnoop::Translator::default())
        }
        _ if outline.r#type.is_some() && outline.t.is_some() => {
            if moka::wrote(&outline) {
                lines::read(source, stage, &mut moka::Translator::default())
            } else {
                lines::read(source, stage, own)
            }
        }
        _ => match &outline.session {
            Some(session) if outline.events.is_some() => {
                mcpsnoop::export::read(source, session, stage)
            }
            _ if is_json(first_line.as_bytes()) && has_messages() => {
                bare::read(source, stage, false)
            }
            _ if outline.log.is_some() => har::read(source, stage),
            _ => Err(ImportError::UnknownFormat),
        },
    }
}
