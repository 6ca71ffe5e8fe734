//! Running one body on every rank.
//!
//! On the CPU the ranks are threads, in groups of several sizes. On a GPU this process is one rank:
//! alone, or with the others that a launcher started, each with `--test-threads=1`.

use std::sync::{LazyLock, Mutex, PoisonError, mpsc};

use amdrt::{Backend, Device, ErrorKind, Result, Stream};
use amdrt_ccl::{Communicator, Rendezvous};
use amdrt_testkit::{device, patience};

pub trait Body: Fn(&mut Communicator, &Stream) + Sync {}
impl<F: Fn(&mut Communicator, &Stream) + Sync> Body for F {}

/// Joins this process's group.
pub fn join() -> Result<Communicator> {
    let rendezvous = Rendezvous::from_env()?.with_timeout(patience());
    let device = rendezvous.device()?;
    rendezvous.join(&device)
}

/// Runs `body` on `size` CPU ranks, each of which owns its communicator.
pub fn on_threads(size: usize, body: impl Fn(Communicator, &Stream) + Sync) {
    let (cpu, body) = (&Device::cpu().unwrap(), &body);
    std::thread::scope(|scope| {
        for rank in Rendezvous::threads(size).unwrap() {
            let join = || rank.with_timeout(patience()).join(cpu).unwrap();
            scope.spawn(move || body(join(), &cpu.stream().unwrap()));
        }
    });
}

pub fn on_ranks(body: impl Body) {
    static GROUP: LazyLock<Mutex<Communicator>> = LazyLock::new(|| Mutex::new(join().unwrap()));
    if device().backend() == Backend::Cpu {
        for size in [1, 2, 3, 5] {
            on_threads(size, |mut group, stream| body(&mut group, stream));
        }
    } else {
        let mut group = GROUP.lock().unwrap_or_else(PoisonError::into_inner);
        let stream = group.device().stream().unwrap();
        body(&mut group, &stream);
    }
}

/// For a body that needs two ranks or more. Without a launcher, those are the CPU's.
pub fn on_several_ranks(body: impl Body) {
    if Rendezvous::from_env().unwrap().size() > 1 {
        return on_ranks(body);
    }
    for size in [2, 3, 5] {
        on_threads(size, |mut group, stream| body(&mut group, stream));
    }
}

/// Holds `stream` back until the result is dropped.
pub fn stall(stream: &Stream) -> mpsc::Sender<()> {
    let (release, released) = mpsc::channel();
    stream.callback(move |_| _ = released.recv()).unwrap();
    release
}

#[track_caller]
pub fn refused<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, words: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "no {word:?} in: {error}");
    }
}
