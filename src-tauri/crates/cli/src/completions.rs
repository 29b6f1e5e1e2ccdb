//! To be written.

#[derive(clap::Args)]
pub struct CompletionsArgs {}

pub fn run(
    _: CompletionsArgs,
    _: &midwire_capture::Home,
) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("to be written")
}
