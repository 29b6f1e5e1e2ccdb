//! To be written.

#[derive(clap::Args)]
pub struct UninstallArgs {}

pub fn run(_: UninstallArgs, _: &midwire_capture::Home) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("to be written")
}
