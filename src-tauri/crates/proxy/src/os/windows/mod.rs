//! Windows: the server runs in a job object, which the kernel ends with the proxy's last handle.

#![allow(unsafe_code)]

mod boot;
mod socket;

use std::fs::File;
use std::io::{self, Read, Write};
use std::mem::ManuallyDrop;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, ChildStdout, Command, ExitCode, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{mem, ptr};

use parking_lot::Mutex;
use windows_sys::Wdk::Storage::FileSystem::{
    FILE_PIPE_CONNECTED_STATE, FILE_PIPE_LOCAL_INFORMATION, FilePipeLocalInformation,
    NtQueryInformationFile,
};
use windows_sys::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::IO::CancelIoEx;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED,
};

pub(crate) use boot::boot_id;
pub(crate) use socket::{Listener, connect, unbind};

use crate::launch::Launch;

/// Time for the server to act on the end of its input.
const UNTIL_TERMINATED: Duration = Duration::from_secs(2);
const CHECK_CLIENT_EVERY: Duration = Duration::from_millis(500);

#[link(name = "ntdll")]
unsafe extern "system" {
    // `Child` does not give out the thread handle that `ResumeThread` would need.
    fn NtResumeProcess(process: HANDLE) -> i32;
}

/// A server and everything it started, apart from what broke away. Dropping this ends them.
pub(crate) struct Group(Arc<OwnedHandle>);

impl Group {
    /// Starts the server on three pipes, with no console window.
    pub fn spawn(launch: &Launch, _: &Signals) -> io::Result<(Self, Child)> {
        // `Command` looks only for `.exe`, while `npx` is `npx.cmd`. It does quote for batch files.
        let program = which::which_in(&launch.program, launch.path(), launch.folder())
            .map_err(|error| io::Error::new(io::ErrorKind::NotFound, error))?;
        let job = create_job()?;
        for stream in [Stream::stdin(), Stream::stdout(), Stream::stderr()] {
            // SAFETY: changes a flag of our own handle, so that no descendant keeps it open.
            unsafe { SetHandleInformation(stream.0.as_raw_handle(), HANDLE_FLAG_INHERIT, 0) };
        }
        // Suspended, so that it starts nothing before it is in the job.
        let mut child = launch
            .command(program.as_os_str())
            .creation_flags(CREATE_NO_WINDOW | CREATE_SUSPENDED)
            .spawn()?;
        // SAFETY: `job` and `child` keep both handles open.
        let running = unsafe {
            AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) != 0
                && NtResumeProcess(child.as_raw_handle()) >= 0
        };
        if !running {
            let error = io::Error::last_os_error();
            let _ = child.kill();
            return Err(error);
        }
        Ok((Self(Arc::new(job)), child))
    }

    #[allow(clippy::unused_self)]
    pub fn signal(&self, signal: Signal) {
        match signal {}
    }

    /// Gives the members a moment to leave, then ends them. Returns at once.
    pub fn end(&mut self) {
        let job = Arc::clone(&self.0);
        thread::spawn(move || {
            thread::sleep(UNTIL_TERMINATED);
            // SAFETY: `job` keeps the handle open.
            unsafe { TerminateJobObject(job.as_raw_handle(), 1) };
        });
    }
}

/// Keeps our console and its Ctrl+C from the process. [`Group::spawn`] has made sure that it
/// inherits none of the editor's pipes.
pub(crate) fn detach(command: &mut Command) {
    command.creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP);
}

fn create_job() -> io::Result<OwnedHandle> {
    // SAFETY: the new handle has no other owner; the limits are plain integers, valid as zeroes,
    // and are passed with their own size.
    unsafe {
        let job = CreateJobObjectW(ptr::null(), ptr::null());
        if job.is_null() {
            return Err(io::Error::last_os_error());
        }
        let job = OwnedHandle::from_raw_handle(job);
        let mut limits: JOBOBJECT_EXTENDED_LIMIT_INFORMATION = mem::zeroed();
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
        let (class, size) = (JobObjectExtendedLimitInformation, byte_size(&limits));
        match SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size)
        {
            0 => Err(io::Error::last_os_error()),
            _ => Ok(job),
        }
    }
}

fn byte_size<T>(value: &T) -> u32 {
    u32::try_from(size_of_val(value)).unwrap_or_default()
}

/// Windows has no signals: editors terminate the proxy, and the job goes with it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Signal {}

impl Signal {
    pub fn asks_to_end(self) -> bool {
        match self {}
    }
}

pub(crate) struct Signals;

impl Signals {
    pub fn take_over() -> Self {
        Self
    }

    #[allow(clippy::unused_self, clippy::unnecessary_wraps)]
    pub fn listen(&self, _: impl Fn(Signal) + Send + 'static) -> io::Result<()> {
        Ok(())
    }
}

/// Windows trims a working set by itself.
pub(crate) fn shed_startup_pages() {}

/// There is no cheap way to tell.
pub(crate) fn has_room(_: &impl AsRawHandle, _: usize) -> bool {
    false
}

pub(crate) fn signal_of(_: ExitStatus) -> Option<i32> {
    None
}

/// Exits with the server's code, which has 32 bits here and so does not fit an [`ExitCode`].
pub(crate) fn exit_like(status: ExitStatus) -> ExitCode {
    std::process::exit(status.code().unwrap_or(1))
}

/// One of the proxy's standard streams, without the buffer and the console's text conversion.
pub(crate) struct Stream(ManuallyDrop<File>);

impl Stream {
    pub fn stdin() -> Self {
        Self::standard(io::stdin().as_raw_handle())
    }

    pub fn stdout() -> Self {
        Self::standard(io::stdout().as_raw_handle())
    }

    pub fn stderr() -> Self {
        Self::standard(io::stderr().as_raw_handle())
    }

    fn standard(handle: RawHandle) -> Self {
        // SAFETY: the file is only dropped by `close`, after which the stream is not used again.
        Self(ManuallyDrop::new(unsafe { File::from_raw_handle(handle) }))
    }

    /// Lets go of the editor's pipe, so that it sees what it would see without the proxy.
    pub fn close(self) {
        drop(ManuallyDrop::into_inner(self.0));
    }

    fn has_lost_its_reader(&self) -> bool {
        // SAFETY: both results are plain integers, valid as zeroes, and the size is the buffer's.
        unsafe {
            let mut pipe: FILE_PIPE_LOCAL_INFORMATION = mem::zeroed();
            let mut outcome = mem::zeroed();
            let size = byte_size(&pipe);
            let status = NtQueryInformationFile(
                self.0.as_raw_handle(),
                &raw mut outcome,
                (&raw mut pipe).cast(),
                size,
                FilePipeLocalInformation,
            );
            status == 0 && pipe.NamedPipeState != FILE_PIPE_CONNECTED_STATE
        }
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The server's stdout or stderr.
pub(crate) struct ServerOutput {
    // Not a `File`: a child's pipes are overlapped, and this type knows how to read those.
    pipe: Mutex<ChildStdout>,
    handle: usize,
    impatient: AtomicBool,
}

impl ServerOutput {
    pub fn new(pipe: impl Into<OwnedHandle>) -> Self {
        let pipe = ChildStdout::from(pipe.into());
        let handle = pipe.as_raw_handle() as usize;
        Self { pipe: Mutex::new(pipe), handle, impatient: AtomicBool::new(false) }
    }

    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.impatient.load(Ordering::SeqCst) && self.is_empty() {
            return Ok(0);
        }
        self.pipe.lock().read(buffer)
    }

    /// From now on an empty pipe reads as ended, also for a reader that is already waiting.
    pub fn stop_waiting(&self, _: &JoinHandle<()>) {
        self.impatient.store(true, Ordering::SeqCst);
        if self.is_empty() {
            // SAFETY: `self.pipe` keeps the handle open.
            unsafe { CancelIoEx(self.handle as HANDLE, ptr::null()) };
        }
    }

    fn is_empty(&self) -> bool {
        let (mut waiting, none) = (0, ptr::null_mut());
        // SAFETY: `self.pipe` keeps the handle open, and only the count is asked for.
        unsafe {
            PeekNamedPipe(self.handle as HANDLE, ptr::null_mut(), 0, none, &raw mut waiting, none)
        };
        waiting == 0
    }
}

/// Notices that the client is gone: our stdout has no reader.
///
/// Nothing can wait for that here, so it is polled, and only once the input has ended.
pub(crate) struct ClientWatch {
    input_ended: Sender<()>,
    output_closed: Arc<AtomicBool>,
}

impl ClientWatch {
    pub fn start(on_gone: impl FnOnce() + Send + 'static) -> io::Result<Self> {
        let (input_ended, end_of_input) = mpsc::channel();
        let output_closed = Arc::new(AtomicBool::new(false));
        let closed = Arc::clone(&output_closed);
        let watched =
            move || if closed.load(Ordering::SeqCst) { Stream::stderr() } else { Stream::stdout() };
        thread::Builder::new().name("client".into()).spawn(move || {
            if end_of_input.recv().is_ok() {
                while !watched().has_lost_its_reader() {
                    thread::sleep(CHECK_CLIENT_EVERY);
                }
                on_gone();
            }
        })?;
        Ok(Self { input_ended, output_closed })
    }

    pub fn input_ended(&self) {
        let _ = self.input_ended.send(());
    }

    /// Gives the client the end of our output. Stderr is watched from now on.
    pub fn close_output(&self) {
        self.output_closed.store(true, Ordering::SeqCst);
        Stream::stdout().close();
    }
}
