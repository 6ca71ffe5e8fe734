//! Collectives among other work, on several streams, and past the end of their owners.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use amdrt::interop::Context;
use amdrt::{Backend, Device, Graph};
use amdrt_ccl::{Communicator, Op};
use amdrt_testkit::visit;

use crate::common::{join, on_ranks, on_threads, stall};

#[test]
fn a_call_returns_before_its_work_runs_and_keeps_its_dropped_input() {
    on_ranks(|group, stream| {
        let other = group.device().stream().unwrap();
        let mut input = stream.zeros::<u32>(500).unwrap();
        let mut output = stream.zeros::<u32>(500).unwrap();
        // A library may wait for the device while it connects ranks for the first time.
        group
            .all_reduce(stream, &input, &mut output, Op::Sum)
            .unwrap();

        let release = stall(stream);
        stream.fill(&mut input, 3).unwrap();
        group
            .all_reduce(stream, &input, &mut output, Op::Sum)
            .unwrap();
        drop(input);
        let _reused = other.filled(500, 100u32).unwrap();
        assert!(!stream.is_idle().unwrap());
        drop(release);
        assert_eq!(
            other.download(&output).unwrap(),
            [3 * group.size() as u32; 500]
        );
    });
}

#[test]
fn work_on_two_streams_runs_in_the_order_of_the_calls() {
    on_ranks(|group, first| {
        let second = group.device().stream().unwrap();
        let (mut a, mut b) = (
            first.filled(40, 1u32).unwrap(),
            second.filled(40, 10u32).unwrap(),
        );
        group.all_reduce_in_place(first, &mut a, Op::Max).unwrap();
        second.synchronize().unwrap();

        let release = stall(first);
        group.all_reduce_in_place(first, &mut a, Op::Sum).unwrap();
        group.all_reduce_in_place(&second, &mut b, Op::Sum).unwrap();
        std::thread::sleep(Duration::from_millis(50));
        assert!(!second.is_idle().unwrap());
        drop(release);
        let size = group.size() as u32;
        assert_eq!(first.download(&b).unwrap(), [10 * size; 40]);
        assert_eq!(second.download(&a).unwrap(), [size; 40]);
    });
}

#[test]
fn collectives_go_between_the_replays_of_a_graph() {
    on_ranks(|group, stream| {
        let mut sum = stream.filled(8, 1u64).unwrap();
        let mut copy = stream.zeros::<u64>(8).unwrap();
        let graph = Graph::capture(stream, |stream| stream.copy(&sum, &mut copy)).unwrap();
        for _ in 0..10 {
            stream.replay(&graph).unwrap();
            group.all_reduce(stream, &copy, &mut sum, Op::Sum).unwrap();
        }
        assert_eq!(
            stream.download(&sum).unwrap(),
            [(group.size() as u64).pow(10); 8]
        );
    });
}

#[test]
fn a_second_group_finishes_its_work_after_it_is_dropped() {
    let body = |mut group: Communicator, stream: &amdrt::Stream| {
        let size = group.size() as u32;
        let mut data = stream.filled(40, 1u32).unwrap();
        group
            .all_reduce_in_place(stream, &mut data, Op::Sum)
            .unwrap();
        let release = stall(stream);
        group
            .all_reduce_in_place(stream, &mut data, Op::Sum)
            .unwrap();
        drop(group);
        drop(release);
        assert_eq!(stream.download(&data).unwrap(), [size * size; 40]);

        // The communicator ends in the background about now, which must not break a capture.
        // The driver's captures are drawn out, so that one is open nearly all the time.
        let linger = |_: &mut Context<'_>| {
            std::thread::sleep(Duration::from_millis(20));
            Ok(())
        };
        let (start, mut copy) = (Instant::now(), stream.zeros::<u32>(40).unwrap());
        while start.elapsed()
            < Duration::from_millis(if stream.device().backend() == Backend::Cpu {
                1
            } else {
                1500
            })
        {
            let graph = Graph::capture(stream, |stream| {
                visit(stream, linger)?;
                stream.copy(&data, &mut copy)
            })
            .unwrap();
            stream.replay(&graph).unwrap();
            assert_eq!(stream.download(&copy).unwrap(), [size * size; 40]);
        }
    };
    on_ranks(|first, stream| {
        match first.device().backend() {
            Backend::Cpu => on_threads(2, body),
            _ => body(join().unwrap(), stream),
        }
        first.barrier(stream).unwrap();
    });
}

#[test]
fn a_barrier_waits_for_every_ranks_stream() {
    let arrived = Arc::new(AtomicUsize::new(0));
    on_threads(4, |mut group, stream| {
        let (counter, delay) = (Arc::clone(&arrived), 20 * group.rank() as u64);
        let arrive = move |_| {
            std::thread::sleep(Duration::from_millis(delay));
            counter.fetch_add(1, SeqCst);
        };
        stream.callback(arrive).unwrap();
        group.barrier(stream).unwrap();
        assert_eq!(arrived.load(SeqCst), 4);
    });
}

#[test]
fn cpu_ranks_may_share_a_stream_or_a_buffer() {
    let shared = Device::cpu().unwrap().stream().unwrap();
    for share_stream in [true, false] {
        let mut buffer = shared.upload(&[1u32, 2]).unwrap();
        let (front, back) = buffer.split_at_mut(1).unwrap();
        let halves = Mutex::new(vec![front, back]);
        on_threads(2, |mut group, own| {
            let mut half = halves.lock().unwrap().pop().unwrap();
            let stream = if share_stream { &shared } else { own };
            // More than a CPU stream can hold at once.
            for _ in 0..5000 {
                group
                    .all_reduce_in_place(stream, &mut half, Op::Max)
                    .unwrap();
            }
        });
        assert_eq!(shared.download(&buffer).unwrap(), [2, 2]);
    }
}

#[test]
fn cpu_ranks_may_far_outnumber_the_cores() {
    on_threads(100, |mut group, stream| {
        let mut data = stream.upload(&[group.rank() as u32]).unwrap();
        group
            .all_reduce_in_place(stream, &mut data, Op::Sum)
            .unwrap();
        assert_eq!(stream.download(&data).unwrap(), [4950]);
    });
}
