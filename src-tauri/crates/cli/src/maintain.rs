//! To be written.

#[derive(clap::Args)]
pub struct MaintainArgs {}

pub fn run(_: MaintainArgs, _: &midwire_capture::Home) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("to be written")
}
