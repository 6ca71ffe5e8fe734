//! What the test suites share. One test body runs on whichever device `AMDRT_DEVICE` selects.

pub mod traffic;

use std::io::{Read, Seek};
use std::net::{TcpListener, UdpSocket};
use std::process::Command;
use std::time::{Duration, Instant};

use amdrt::interop::Context;
use amdrt::{Device, Result, Stream};

const ISOLATED_VARIABLE: &str = "AMDRT_TEST_ISOLATED";

/// The device under test. One that was asked for and is absent fails the test.
pub fn device() -> Device {
    Device::new().expect("the selected device")
}

/// A new stream on [`device`].
pub fn stream() -> Stream {
    device().stream().expect("a stream")
}

/// Runs a closure that queues no work on memory. In a capture it runs as the graph is built.
pub fn visit(
    stream: &Stream,
    look: impl Fn(&mut Context<'_>) -> Result<()> + Send + Sync + 'static,
) -> Result<()> {
    // SAFETY: a closure reaches device memory only through unsafe code of its own.
    unsafe { stream.enqueue(&[], look) }
}

/// Whether the device is the simulated chip of `tools/sim`.
pub fn simulated() -> bool {
    std::env::var_os("HSA_MODEL_LIB").is_some()
}

/// `full`, or `small` on the simulated chip, which is thousands of times slower than a real one.
pub fn sized<T>(full: T, small: T) -> T {
    if simulated() { small } else { full }
}

/// How long a test waits for something before it concludes that it will never happen.
pub fn patience() -> Duration {
    Duration::from_secs(sized(60, 600))
}

/// A free TCP port that no other test gets while this process lives.
///
/// It lies below the ports that the system hands out. The UDP port of that number is the claim.
pub fn reserved_port() -> u16 {
    let claim = |&port: &u16| {
        let claim: std::io::Result<UdpSocket> = UdpSocket::bind(("127.0.0.1", port));
        let is_free: bool = claim.is_ok() && TcpListener::bind(("127.0.0.1", port)).is_ok();
        std::mem::forget(claim);
        is_free
    };
    // A process does not begin with the ports that the one before it has just used.
    let first: u16 = 11000 + (std::process::id() % 200) as u16 * 40;
    (first..20000).find(claim).expect("a free port")
}

/// Writes a shell script that can be run at once.
#[cfg(unix)]
pub fn write_script(path: &std::path::Path, body: &str) {
    use std::os::unix::fs::PermissionsExt;
    let draft: tempfile::NamedTempFile = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&draft, format!("#!/bin/sh\n{body}\n")).expect("a writable file");
    // A file that this process has open for writing cannot be run, and a fork by another test
    // keeps it open. So another process writes it.
    let copied = Command::new("cp").args([draft.path(), path]).status();
    assert!(copied.expect("cp starts").success());
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).expect("a file of ours");
}

/// Runs `body` as the calling test, in a process of its own with these variables set.
///
/// That is for tests that lose the device, stall it, or depend on state that the process shares.
/// A process that hangs is ended, and fails the test.
pub fn isolated(variables: &[(&str, &str)], body: impl FnOnce()) {
    let thread = std::thread::current();
    let test = thread.name().expect("a test's thread has its name");
    if std::env::var(ISOLATED_VARIABLE).is_ok_and(|name| name == test) {
        return body();
    }
    let mut log = tempfile::tempfile().expect("a temporary file");
    let mut child = Command::new(std::env::current_exe().expect("the test binary"))
        .args([test, "--exact", "--include-ignored", "--nocapture"])
        .env(ISOLATED_VARIABLE, test)
        .envs(variables.iter().copied())
        .stdout(log.try_clone().expect("a second handle"))
        .stderr(log.try_clone().expect("a third handle"))
        .spawn()
        .expect("the test binary starts");
    let deadline = Instant::now() + 3 * patience();
    while child.try_wait().expect("a status").is_none() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
    // This does nothing to a process that has ended.
    child.kill().expect("the process is ours");
    let status = child.wait().expect("a status");

    let mut output = Vec::new();
    log.rewind().expect("a seekable file");
    log.read_to_end(&mut output).expect("a readable file");
    let output = String::from_utf8_lossy(&output);
    assert!(
        status.success() && output.contains("1 passed"),
        "in its own process the test ended with {status}\n{output}"
    );
}
