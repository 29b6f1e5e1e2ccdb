//! To be written.

#[derive(clap::Args)]
pub struct DoctorArgs {}

pub fn run(_: DoctorArgs, _: &midwire_capture::Home) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("to be written")
}
