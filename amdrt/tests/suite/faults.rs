//! Losing the device.

use std::time::Duration;

use amdrt::interop::{check_device, lose_device};
use amdrt::{ErrorKind, Graph, LaunchConfig, Module, PinnedBuffer, Result, Stream};

use crate::common::kernels::{BINARY, add, load};
use crate::common::stall::{Stall, warm_streams};
use crate::common::{alone, assert_fails, block_on, kind, other_device};
use crate::support::device;

/// Queues `fault` with work behind it, then tries every kind of call, and drops everything.
fn loses_the_device(fault: impl Fn(&Stream) -> Result<()>) -> Result<()> {
    let [stream, bystander] = warm_streams()?;
    let mut buffer = stream.zeros(64)?;
    let mut host = PinnedBuffer::zeros(&device(), 64)?;
    let graph = Graph::capture(&stream, |s| add(s, &mut buffer, 1))?;

    let stall = Stall::new(&stream)?;
    fault(&stream)?;
    stream.copy_to_pinned(&buffer, &mut host, ..)?;
    let (event, future) = (stream.record()?, stream.completion()?);
    stall.release();
    assert_eq!(kind(block_on(future)), ErrorKind::DeviceLost);

    assert_fails(stream.synchronize(), ErrorKind::DeviceLost, &["lost"]);
    let later = [
        bystander.synchronize(),
        bystander.zeros::<u8>(1).map(drop),
        bystander.download(&buffer).map(drop),
        add(&bystander, &mut buffer, 1),
        bystander.replay(&graph),
        bystander.record().map(drop),
        bystander.completion().map(drop),
        event.synchronize(),
        host.as_slice().map(drop),
        device().stream().map(drop),
        device().synchronize(),
        device().trim(),
        // SAFETY: the compiler made this from our source.
        unsafe { Module::load(&device(), &BINARY) }.map(drop),
    ];
    for (index, result) in later.into_iter().enumerate() {
        assert_eq!(kind(result), ErrorKind::DeviceLost, "call {index}");
    }
    drop((stream, bystander, buffer, host, graph, event));

    let other = other_device().stream()?;
    assert_eq!(other.download(&other.filled(2, 1u8)?)?, [1, 1]);
    Ok(())
}

#[test]
fn once_a_library_loses_the_device_no_wait_or_query_under_way_reports_success() {
    alone(|| {
        let [stream] = warm_streams()?;
        let stall = Stall::new(&stream)?;
        let event = stream.record()?;
        let pause = || std::thread::sleep(Duration::from_millis(200));
        check_device(&device())?;
        std::thread::scope(|scope| {
            let waits = [
                scope.spawn(|| event.synchronize()),
                scope.spawn(|| stream.synchronize()),
            ];
            pause();
            // HIP holds a query back while another thread waits for the same thing.
            let queries = [
                scope.spawn(|| event.is_complete()),
                scope.spawn(|| stream.is_idle()),
            ];
            pause();
            lose_device(&device(), "it was cut off");
            stall.release();
            for wait in waits {
                assert_fails(wait.join().unwrap(), ErrorKind::DeviceLost, &["cut off"]);
            }
            let answers = queries.map(|query| query.join().unwrap().ok());
            assert!(!answers.contains(&Some(true)), "{answers:?}");
        });
        assert_fails(check_device(&device()), ErrorKind::DeviceLost, &["cut off"]);
        Ok(())
    });
}

#[test]
fn a_kernel_that_traps_loses_the_device_and_nothing_panics() {
    alone(|| {
        let fault = load().kernel::<()>("fault")?;
        // SAFETY: the kernel touches no memory.
        loses_the_device(move |s| unsafe { s.launch(&fault, LaunchConfig::new(1, 1), ()) })
    });
}

#[test]
fn host_work_that_panics_loses_the_device() {
    alone(|| {
        let panic = || std::panic::resume_unwind(Box::new("on purpose"));
        // SAFETY: the work touches no memory.
        loses_the_device(|s| unsafe { s.enqueue(&[], move |context| context.run_on_host(panic)) })
    });
}
