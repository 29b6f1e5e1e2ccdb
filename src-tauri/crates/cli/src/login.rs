//! To be written.

#[derive(clap::Args)]
pub struct LoginArgs {}

pub fn run(_: LoginArgs, _: &midwire_capture::Home) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("to be written")
}
