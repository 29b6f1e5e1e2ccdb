//! To be written.

#[derive(clap::Args)]
pub struct LogoutArgs {}

pub fn run(_: LogoutArgs, _: &midwire_capture::Home) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("to be written")
}
