//! Threads that are late or gone. `processes` has the same for GPUs.

use std::sync::Barrier;
use std::time::Duration;

use amdrt::Device;
use amdrt::ErrorKind::{Communication, DeviceLost};
use amdrt_ccl::{Op, Rendezvous};
use amdrt_testkit::isolated;

use crate::common::{on_threads, refused, stall};

const SHORT: Duration = Duration::from_millis(100);

#[test]
fn a_rank_that_never_joins_is_named() {
    let mut ranks = Rendezvous::threads(3).unwrap();
    let cpu = Device::cpu().unwrap();
    let joined = ranks.remove(1).with_timeout(SHORT).join(&cpu);
    refused(
        joined,
        Communication,
        &["rank 1 waited 100ms for ranks 0, 2 in join"],
    );
    refused(ranks.remove(0).join(&cpu), Communication, &["has failed"]);
}

#[test]
fn a_rank_that_is_dropped_before_it_joins_is_noticed_without_a_time_out() {
    let rank = Rendezvous::threads(2).unwrap().remove(0);
    let joined = rank
        .with_timeout(Duration::MAX)
        .join(&Device::cpu().unwrap());
    refused(joined, Communication, &["rank 1 has left"]);
}

#[test]
fn when_a_rank_leaves_the_others_can_still_send_to_each_other() {
    on_threads(3, |mut group, stream| {
        let mut data = stream.filled(4, group.rank() as u8).unwrap();
        if group.rank() == 0 {
            return;
        }
        refused(
            group.broadcast(stream, &mut data, 1),
            Communication,
            &["rank 0 has left"],
        );
        match group.rank() {
            1 => group.send(stream, &data, 2).unwrap(),
            _ => group.receive(stream, &mut data, 1).unwrap(),
        }
        assert_eq!(stream.download(&data).unwrap(), [1; 4]);
    });
}

#[test]
fn a_rank_that_panics_is_noticed_without_a_time_out() {
    let cpu = Device::cpu().unwrap();
    let mut ranks = Rendezvous::threads(2).unwrap();
    let (second, first) = (ranks.pop().unwrap(), ranks.pop().unwrap());
    std::thread::scope(|scope| {
        let panics = scope.spawn(|| {
            let _group = second.join(&cpu).unwrap();
            std::panic::resume_unwind(Box::new(()));
        });
        let mut group = first.with_timeout(Duration::MAX).join(&cpu).unwrap();
        let waited = group.barrier(&cpu.stream().unwrap());
        refused(waited, Communication, &["rank 1 has left"]);
        assert!(panics.join().is_err());
    });
}

#[test]
fn a_forgotten_rank_ends_the_group_after_the_time_out_and_spoils_no_data() {
    let joined = Barrier::new(3);
    on_threads(3, |mut group, stream| {
        joined.wait();
        match group.rank() {
            0 => group.set_timeout(SHORT).unwrap(),
            1 => {}
            _ => return std::mem::forget(group),
        }
        let mut data = stream.filled(4, 1u8).unwrap();
        refused(
            group.all_reduce_in_place(stream, &mut data, Op::Sum),
            Communication,
            &["waited 100ms", "2 in all_reduce"],
        );
        refused(group.barrier(stream), Communication, &["has failed"]);
        assert_eq!(stream.download(&data).unwrap(), [1; 4]);
    });
}

#[test]
fn work_that_is_cut_off_cannot_be_read() {
    isolated(&[], || {
        let together = Barrier::new(2);
        on_threads(2, |mut group, stream| {
            let mut data = stream.filled(4, 1u8).unwrap();
            group.barrier(stream).unwrap();
            let release = (group.rank() == 1).then(|| stall(stream));
            together.wait();
            // It also limits the wait for the other rank's call, which must not run out.
            group.set_timeout(50 * SHORT).unwrap();
            group
                .all_reduce_in_place(stream, &mut data, Op::Sum)
                .unwrap();
            if group.rank() == 0 {
                refused(stream.download(&data), DeviceLost, &["cut off", "rank 1"]);
            }
            together.wait();
            drop(release);
            refused(stream.download(&data), DeviceLost, &["cut off"]);
        });
    });
}
