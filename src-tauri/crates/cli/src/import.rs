//! To be written.

#[derive(clap::Args)]
pub struct ImportArgs {}

pub fn run(_: ImportArgs, _: &midwire_capture::Home) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("to be written")
}
