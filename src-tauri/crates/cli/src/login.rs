//! `midwire login`: signs in to a remote server.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use midwire_capture::Home;
use midwire_inspector::sign_in::{self, browser};
use midwire_proxy::http::oauth::{Flow, Registration, TOKENS, TokenPlace};

use crate::terminal::visible;

#[derive(clap::Args)]
pub struct LoginArgs {
    /// The name of a server that has asked for a sign-in, or any server's URL
    #[arg(value_name = "SERVER|URL")]
    server: String,
    /// Only print the address to open
    #[arg(long)]
    no_browser: bool,
    /// A client that you registered with the provider, where Midwire cannot register itself
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// Take the browser's answer at `http://127.0.0.1:PORT/callback`, not on any free port
    #[arg(long)]
    port: Option<u16>,
}

pub fn run(args: LoginArgs, home: &Home) -> Result<ExitCode> {
    let LoginArgs { server, no_browser, client_id, port } = args;
    let mut note = sign_in::find(home, &server)?;
    if client_id.is_some() || port.is_some() {
        note.registration = Registration { client_id, port };
    }
    let name = visible(&note.name).into_owned();
    let flow = Flow::begin(home, note)?;
    let mut out = io::stdout();
    writeln!(out, "To sign in to {name}, open this address:\n\n{}\n", flow.address())?;
    if !no_browser && browser::open(flow.address()) {
        writeln!(out, "Your browser should show it now.")?;
    }
    let place = match flow.finish()? {
        TokenPlace::Keychain => "the system's keychain".into(),
        TokenPlace::File => format!(
            "a file that only you can read, in {}, as no keychain took it",
            home.root().join(TOKENS).display()
        ),
    };
    writeln!(out, "Signed in to {name}. The token is in {place}.")?;
    Ok(ExitCode::SUCCESS)
}
