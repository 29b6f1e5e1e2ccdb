//! To be written.

#[derive(clap::Args)]
pub struct ExportArgs {}

pub fn run(_: ExportArgs, _: &midwire_capture::Home) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("to be written")
}
