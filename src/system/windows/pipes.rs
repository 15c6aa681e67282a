//! Named pipes to a child. It learns their name from a variable, which passes through `mvn.cmd`.
//!
//! Pipes cannot be polled here, so a thread serves each. There is one for each direction, as a JVM
//! that is reading from a handle cannot write to it.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, PipeWriter, Read, Write, pipe};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::time::Duration;

use anyhow::Result;
use interprocess::os::windows::named_pipe::pipe_mode::Bytes;
use interprocess::os::windows::named_pipe::{DuplexPipeStream, PipeListenerOptions};
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use widestring::u16cstr;

use crate::system::Channel;

const VARIABLE: &str = "PEABERRY_PIPES";

/// That of a pipe on Linux.
const CAPACITY: u32 = 64 * 1024;

pub fn connect(
    command: &mut Command,
    kind: Channel,
    output: PipeWriter,
) -> Result<(Requests, Replies)> {
    let (sent, to_write) = channel();
    let (read, chunks) = sync_channel(1);
    let doors = match kind {
        Channel::Private => {
            let name = format!(r"\\.\pipe\peaberry-{:032x}", fastrand::u128(..));
            command.env(VARIABLE, &name).stdin(Stdio::null()).stdout(output.try_clone()?);
            vec![
                Door::open(format!("{name}-requests"), move |it| write_all(&to_write, it))?,
                Door::open(format!("{name}-replies"), move |it| read_all(it, &read))?,
            ]
        }
        Channel::Standard => {
            let ((their_requests, requests), (replies, their_replies)) = (pipe()?, pipe()?);
            command.stdin(their_requests).stdout(their_replies);
            std::thread::spawn(move || write_all(&to_write, requests));
            std::thread::spawn(move || read_all(replies, &read));
            Vec::new()
        }
    };
    command.stderr(output);
    Ok((Requests(sent), Replies { chunks, arrived: VecDeque::new(), _doors: doors }))
}

fn write_all(chunks: &Receiver<Vec<u8>>, mut pipe: impl Write) {
    let _ = chunks.iter().try_for_each(|chunk| pipe.write_all(&chunk));
}

fn read_all(mut pipe: impl Read, chunks: &SyncSender<Vec<u8>>) {
    let mut chunk = vec![0; CAPACITY as usize];
    while let Ok(count @ 1..) = pipe.read(&mut chunk)
        && chunks.send(chunk[..count].to_vec()).is_ok()
    {}
}

/// A named pipe whose thread serves the first to open it.
struct Door {
    name: String,
    /// It hangs up once the thread has stopped waiting.
    waiting: Receiver<()>,
}

impl Door {
    fn open(
        name: String,
        serve: impl FnOnce(DuplexPipeStream<Bytes>) + Send + 'static,
    ) -> io::Result<Self> {
        // By default every user may read a pipe, and requests may hold the build's secrets.
        let owner_only = SecurityDescriptor::deserialize(u16cstr!("D:P(A;;GA;;;OW)"))?;
        let listener = PipeListenerOptions::new()
            .path(name.as_str())
            .security_descriptor(Some(owner_only))
            .input_buffer_size_hint(CAPACITY)
            .output_buffer_size_hint(CAPACITY)
            .create_duplex::<Bytes>()?;
        let (is_waiting, waiting) = channel();
        std::thread::spawn(move || {
            let stream = listener.accept();
            drop((listener, is_waiting));
            stream.map(serve)
        });
        Ok(Self { name, waiting })
    }
}

impl Drop for Door {
    /// Some children, such as Gradle, never open their pipes. Then a visit of ours ends the thread.
    fn drop(&mut self) {
        if let Ok(_visit) = File::open(&self.name) {
            let _ = self.waiting.recv_timeout(Duration::from_secs(1));
        }
    }
}

/// Dropping it hangs up, once all is written.
pub struct Requests(Sender<Vec<u8>>);

impl Write for Requests {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.to_vec()).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Replies {
    chunks: Receiver<Vec<u8>>,
    arrived: VecDeque<u8>,
    _doors: Vec<Door>,
}

impl Replies {
    pub fn arrive_within(&mut self, patience: Duration) -> Result<bool> {
        if self.arrived.is_empty() {
            match self.chunks.recv_timeout(patience) {
                Ok(chunk) => self.arrived = chunk.into(),
                Err(RecvTimeoutError::Timeout) => return Ok(false),
                Err(RecvTimeoutError::Disconnected) => {}
            }
        }
        Ok(true)
    }
}

impl Read for Replies {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.arrived.is_empty() {
            self.arrived = self.chunks.recv().unwrap_or_default().into();
        }
        self.arrived.read(buffer)
    }
}
