//! To be written.

#[derive(clap::Args)]
pub struct ReplayArgs {}

pub fn run(_: ReplayArgs, _: &midwire_capture::Home) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("to be written")
}
