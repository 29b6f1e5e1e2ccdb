//! To be written.

#[derive(clap::Args)]
pub struct DriftArgs {}

pub fn run(_: DriftArgs, _: &midwire_capture::Home) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("to be written")
}
