//! Building a graph while other threads make calls that a driver forbids during a capture.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use amdrt::interop::{Tracked, between_captures};
use amdrt::{Backend, Capture, DeviceBuffer, ErrorKind, Graph, Result, Stream};
use amdrt_cuda_sys::cuda;
use amdrt_hip_sys::hip;

use crate::common::kernels::add;
use crate::common::{alone, assert_fails};
use crate::support::{device, patience, stream, visit};

/// Waits for the whole device through the vendor's API, and returns whether that was allowed.
fn foreign_synchronize() -> bool {
    // This makes the device current.
    device().free_memory().unwrap();
    // SAFETY: neither call has conditions.
    unsafe {
        match device().backend() {
            Backend::Hip => hip::load().unwrap().hipDeviceSynchronize().unwrap().0 == 0,
            Backend::Cuda => cuda::load().unwrap().cuCtxSynchronize().unwrap().0 == 0,
            _ => true,
        }
    }
}

/// Captures work that adds 11 to `data`. The driver's capture is open whenever `midway` runs.
fn capture_around(
    stream: &Stream,
    data: &mut DeviceBuffer<u32>,
    midway: impl Fn() + Send + Sync + 'static,
) -> Result<Graph> {
    Graph::capture(stream, |stream| {
        add(stream, data.view_mut(), 1)?;
        visit(stream, move |context| {
            context.is_capturing().then(&midway);
            Ok(())
        })?;
        add(stream, data.view_mut(), 10)
    })
}

/// As [`capture_around`], with another thread breaking the first `breaks` of the driver's captures.
/// It also gives the number of those.
fn capture_broken(
    stream: &Stream,
    data: &mut DeviceBuffer<u32>,
    breaks: usize,
) -> (Result<Graph>, usize) {
    let captures = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&captures);
    let graph = capture_around(stream, data, move || {
        if counter.fetch_add(1, SeqCst) < breaks {
            assert!(!std::thread::spawn(foreign_synchronize).join().unwrap());
        }
    });
    (graph, captures.load(SeqCst))
}

#[test]
fn a_capture_that_foreign_code_breaks_is_repeated_and_none_of_its_work_runs() {
    alone(|| {
        let stream = stream();
        let mut data = stream.zeros::<u32>(2)?;
        let (graph, captures) = capture_broken(&stream, &mut data, 2);
        let graph = graph?;
        assert_eq!(captures, if graph.is_plain() { 0 } else { 3 });
        device().synchronize()?;
        assert_eq!(stream.download(&data)?, [0, 0]);
        stream.replay(&graph)?;
        assert_eq!(stream.download(&data)?, [11, 11]);
        Ok(())
    });
}

#[test]
fn a_capture_that_is_broken_every_time_says_why_and_the_next_one_works() {
    alone(|| {
        let stream = stream();
        let mut data = stream.zeros::<u32>(2)?;
        let (graph, captures) = capture_broken(&stream, &mut data, usize::MAX);
        if device().backend() != Backend::Cpu {
            assert_fails(graph, ErrorKind::Capture, &["on any thread"]);
            assert_eq!(captures, 4);
        }
        stream.replay(&capture_around(&stream, &mut data, || ())?)?;
        assert_eq!(stream.download(&data)?, [11, 11]);
        Ok(())
    });
}

#[test]
fn a_call_between_captures_waits_for_the_open_one() {
    alone(|| {
        let stream = stream();
        let mut data = stream.zeros::<u32>(2)?;
        let ((open, opened), (done, finished)) = (mpsc::channel(), mpsc::channel::<()>());
        let library = std::thread::spawn(move || {
            let _done = done;
            // The CPU has no capture of its own to wait for.
            if device().backend() != Backend::Cpu {
                opened.recv_timeout(patience()).unwrap();
            }
            between_captures(patience(), foreign_synchronize)
        });
        let finished = Mutex::new(finished);
        let graph = capture_around(&stream, &mut data, move || {
            let _ = open.send(());
            // Long enough for a call that does not wait.
            let _ = (finished.lock().unwrap()).recv_timeout(Duration::from_millis(200));
        })?;
        assert!(library.join().unwrap());
        stream.replay(&graph)?;
        assert_eq!(stream.download(&data)?, [11, 11]);
        Ok(())
    });
}

#[test]
fn clean_up_between_captures_does_not_wait_for_a_build_that_waits_for_it() {
    struct Plan(mpsc::Sender<()>);
    impl Drop for Plan {
        fn drop(&mut self) {
            self.0.send(()).unwrap();
            // Long enough for the other thread to ask for its turn.
            std::thread::sleep(Duration::from_millis(200));
            between_captures(Duration::MAX, || self.0.send(()).unwrap());
        }
    }
    alone(|| {
        let stream = stream();
        let mut data = stream.zeros::<u32>(2)?;
        let capture = Capture::new(&stream);
        capture.stream().fill(&mut data, 7)?;
        let (step, steps) = mpsc::channel();
        drop(Tracked::new(&device(), Plan(step)));
        let builder = std::thread::spawn(move || {
            steps.recv().unwrap();
            (capture.finish(), steps.recv())
        });
        device().synchronize()?;
        let (graph, destroyed) = builder.join().unwrap();
        destroyed.unwrap();
        stream.replay(&graph?)?;
        assert_eq!(stream.download(&data)?, [7, 7]);
        Ok(())
    });
}
