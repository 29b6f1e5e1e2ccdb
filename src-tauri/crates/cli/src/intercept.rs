//! To be written.

#[derive(clap::Args)]
pub struct InterceptArgs {}

pub fn run(_: InterceptArgs, _: &midwire_capture::Home) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("to be written")
}
