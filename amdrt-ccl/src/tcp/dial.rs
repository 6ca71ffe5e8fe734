//! The other ranks' side of meeting.

use std::io::{self, ErrorKind};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;

use amdrt::{Error, Result};

use super::wire::{self, Reader};
use super::{Address, Hello};
use crate::group::{Down, GRACE, Link, Mailbox, Up};
use crate::support::{Deadline, broken, spawn};

const INTERVAL: Duration = Duration::from_millis(50);
const SHORTEST_ATTEMPT: Duration = Duration::from_millis(100);
/// After this, the name's next address has its turn.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(5);

/// Tries until `deadline`, since rank 0 may start late, and its name may appear late too.
pub(super) fn to_root(address: &Address, hello: &Hello, deadline: Deadline) -> Result<Link> {
    let rank: usize = hello.rank;
    let stopped =
        |why: &str| -> Error {
            broken(format!("rank {rank} cannot join rank 0 at {address}: {why}")).with_remedy(
            "check that every rank has started, and that the address and port are rank 0's and no \
             other program's (from the environment: MASTER_ADDR, MASTER_PORT or AMDRT_CCL_PORT)",
        )
        };
    loop {
        let error: io::Error =
            match connect(address, deadline).and_then(|r| greet(r, hello, deadline)) {
                Ok((reader, Down::Welcome)) => return start(reader, hello),
                Ok((_, Down::Failed(reason))) => return Err(stopped(&reason)),
                Ok(_) => ErrorKind::InvalidData.into(),
                Err(error) => error,
            };
        if error.kind() == ErrorKind::InvalidData {
            return Err(stopped("another program answers there"));
        } else if deadline.has_passed() {
            return Err(stopped(&format!("after {:?}, {error}", deadline.timeout)));
        }
        std::thread::sleep(INTERVAL);
    }
}

fn connect(address: &Address, deadline: Deadline) -> io::Result<Reader> {
    let mut failure: io::Error = io::Error::other("the name has no address");
    for candidate in address.resolve()? {
        let time: Duration = deadline.left().clamp(SHORTEST_ATTEMPT, LONGEST_ATTEMPT);
        match TcpStream::connect_timeout(&candidate, time) {
            // While nobody listens, the system can pick that very port and connect it to itself.
            Ok(socket) if socket.local_addr()? == candidate => {}
            Ok(socket) => return Reader::new(socket),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

fn greet(mut reader: Reader, hello: &Hello, deadline: Deadline) -> io::Result<(Reader, Down)> {
    reader.socket.set_read_timeout(Some(INTERVAL))?;
    wire::send(&reader.socket, hello);
    let mut answer: Option<Down> = listen_until(&mut reader, deadline)?;
    if answer.is_none() {
        wire::send(
            &reader.socket,
            &Up::Expire(format!("{:?}", deadline.timeout)),
        );
        answer = listen_until(&mut reader, Deadline::after(GRACE))?;
    }
    let answer: Down = answer.ok_or_else(|| io::Error::other("what listens there is silent"))?;
    reader.socket.set_read_timeout(None)?;
    Ok((reader, answer))
}

fn listen_until(reader: &mut Reader, deadline: Deadline) -> io::Result<Option<Down>> {
    loop {
        let message: Option<Down> = reader.poll()?;
        if message.is_some() || deadline.has_passed() {
            return Ok(message);
        }
    }
}

fn start(reader: Reader, hello: &Hello) -> Result<Link> {
    let mailbox: Arc<Mailbox> = Arc::default();
    let socket: Arc<TcpStream> = Arc::clone(&reader.socket);
    let link: Link = Link::remote(hello.rank, hello.size, socket, Arc::clone(&mailbox));
    spawn("amdrt-ccl-link", move || {
        let why: io::Error = reader.relay(|message| mailbox.deliver(message));
        // Even if rank 0 had left: without the hub, no rank would hear of another's abort.
        mailbox.deliver(Down::Failed(format!("rank 0 is gone: {why}")));
    })?;
    Ok(link)
}
