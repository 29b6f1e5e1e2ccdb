//! Control sockets: named pipes, which only their owner can open, and only on this machine.

use std::io;

use interprocess::local_socket::prelude::*;
use interprocess::local_socket::{GenericNamespaced, ListenerOptions, Name};
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use midwire_capture::{Home, SessionId};

pub(crate) struct Listener(LocalSocketListener);

impl Listener {
    pub fn bind(_: &Home, session: &SessionId) -> io::Result<Self> {
        let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
        let options = ListenerOptions::new().name(pipe_name(session)?);
        options.security_descriptor(owner_only).create_sync().map(Self)
    }

    pub fn accept(&self) -> io::Result<LocalSocketStream> {
        self.0.accept()
    }
}

pub(crate) fn connect(_: &Home, session: &SessionId) -> io::Result<LocalSocketStream> {
    LocalSocketStream::connect(pipe_name(session)?)
}

/// Wakes the thread in `accept`, so that it can end. The pipe goes with its last handle.
pub(crate) fn unbind(home: &Home, session: &SessionId) {
    let _ = connect(home, session);
}

fn pipe_name(session: &SessionId) -> io::Result<Name<'static>> {
    format!("midwire-{session}").to_ns_name::<GenericNamespaced>()
}
