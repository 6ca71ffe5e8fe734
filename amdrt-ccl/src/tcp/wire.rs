//! Messages on a socket: one line of JSON each, of bounded length.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

const MAX_BYTES: usize = 8192;

/// Only a few messages are ever unread, so a write waits only for a peer that misbehaves.
const WRITE_TIMEOUT: Duration = Duration::from_secs(2);

/// Sends `message`, or else closes the socket, which its reader then reports.
pub(crate) fn send(mut socket: &TcpStream, message: &impl Serialize) {
    let sent: io::Result<()> = (serde_json::to_vec(message).map_err(io::Error::from))
        .and_then(|line| socket.write_all(&[line.as_slice(), b"\n"].concat()));
    if sent.is_err() {
        let _ = socket.shutdown(Shutdown::Both);
    }
}

/// A socket, and what has arrived of its next message.
pub(super) struct Reader {
    pub(super) socket: Arc<TcpStream>,
    unread: Vec<u8>,
}

impl Reader {
    pub(super) fn new(socket: TcpStream) -> io::Result<Self> {
        socket.set_nodelay(true)?;
        socket.set_write_timeout(Some(WRITE_TIMEOUT))?;
        Ok(Self {
            socket: Arc::new(socket),
            unread: Vec::new(),
        })
    }

    /// Reads the socket at most once, and returns the next message if that is complete.
    pub(super) fn poll<T: DeserializeOwned>(&mut self) -> io::Result<Option<T>> {
        if !self.unread.contains(&b'\n') {
            let mut chunk: [u8; 1024] = [0; 1024];
            match (&*self.socket).read(&mut chunk) {
                Ok(0) => return Err(io::Error::other("its connection closed")),
                Ok(count) => self.unread.extend_from_slice(&chunk[..count]),
                Err(error) => {
                    use ErrorKind::{Interrupted, TimedOut, WouldBlock};
                    let is_slow: bool = matches!(error.kind(), Interrupted | TimedOut | WouldBlock);
                    return if is_slow { Ok(None) } else { Err(error) };
                }
            }
        }
        let nonsense = || io::Error::new(ErrorKind::InvalidData, "it sent something unknown");
        match self.unread.iter().position(|&byte| byte == b'\n') {
            Some(end) => {
                let line: Vec<u8> = self.unread.drain(..=end).collect();
                serde_json::from_slice(&line).map_err(|_| nonsense())
            }
            None if self.unread.len() > MAX_BYTES => Err(nonsense()),
            None => Ok(None),
        }
    }

    /// Whether the other end has gone and left nothing to read. The socket must not block.
    pub(super) fn is_closed(&self) -> bool {
        match self.socket.peek(&mut [0]) {
            Ok(count) => count == 0,
            Err(error) => error.kind() == ErrorKind::ConnectionReset,
        }
    }

    /// Hands each message to `deliver` until the connection ends, and returns why it did.
    pub(super) fn relay<T: DeserializeOwned>(mut self, deliver: impl Fn(T)) -> io::Error {
        loop {
            match self.poll() {
                Ok(Some(message)) => deliver(message),
                Ok(None) => {}
                Err(error) => return error,
            }
        }
    }
}
