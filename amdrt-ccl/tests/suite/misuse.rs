//! What a rank refuses by itself, before it involves the others.

use std::time::Duration;

use amdrt::ErrorKind::{Capture, InvalidArgument, Unsupported, WrongDevice};
use amdrt::{Device, Graph};
use amdrt_ccl::{Op, Rendezvous};

use crate::common::{on_ranks, on_several_ranks, refused};

#[test]
fn wrong_lengths_and_ranks_are_refused_and_the_group_goes_on() {
    on_ranks(|group, stream| {
        let (rank, size) = (group.rank(), group.size());
        let from = stream.filled(7, 1i32).unwrap();
        let mut to = stream.filled(8, 2i32).unwrap();
        // Only one rank errs, so a call that reached the others would not match their next.
        if rank == 0 {
            let invalid = |result, word| refused(result, InvalidArgument, &[word]);
            invalid(
                group.all_reduce(stream, &from, &mut to, Op::Sum),
                "7 elements into 8",
            );
            invalid(group.all_gather(stream, &from, &mut to), "needs 7 for each");
            invalid(
                group.reduce_scatter(stream, &from, &mut to, Op::Sum),
                "needs 8 for each",
            );
            invalid(group.broadcast(stream, &mut to, size), "no rank");
            invalid(
                group.reduce_in_place(stream, &mut to, Op::Sum, usize::MAX),
                "no rank",
            );
            invalid(group.send(stream, &from, size), "no rank");
            invalid(group.send(stream, &from, 0), "itself");
            invalid(group.receive(stream, &mut to, 0), "itself");
            invalid(group.exchange(stream, &from, 0, &mut to, 0), "disagree");
        }
        group.all_reduce_in_place(stream, &mut to, Op::Sum).unwrap();
        assert_eq!(stream.download(&to).unwrap(), [2 * size as i32; 8]);
    });
}

#[test]
fn in_place_parts_must_be_equal() {
    on_several_ranks(|group, stream| {
        let mut data = stream.zeros::<f32>(group.size() + 1).unwrap();
        refused(
            group.all_gather_in_place(stream, &mut data),
            InvalidArgument,
            &["divide"],
        );
        refused(
            group.reduce_scatter_in_place(stream, &mut data, Op::Sum),
            InvalidArgument,
            &["divide"],
        );
    });
}

#[test]
fn another_devices_stream_or_buffer_is_refused() {
    on_ranks(|group, stream| {
        let wave_size = 96 - group.device().properties().wave_size();
        let foreign = Device::cpu_with_wave_size(wave_size)
            .unwrap()
            .stream()
            .unwrap();
        let (mut ours, mut theirs) = (
            stream.zeros::<u8>(4).unwrap(),
            foreign.zeros::<u8>(4).unwrap(),
        );
        refused(
            group.broadcast(&foreign, &mut ours, 0),
            WrongDevice,
            &["stream"],
        );
        refused(
            group.broadcast(stream, &mut theirs, 0),
            WrongDevice,
            &["buffer"],
        );
        refused(
            group.all_reduce(stream, &theirs, &mut ours, Op::Sum),
            WrongDevice,
            &["buffer"],
        );
        group.barrier(stream).unwrap();
    });
}

#[test]
fn a_capture_is_refused() {
    on_ranks(|group, stream| {
        let mut data = stream.zeros::<f32>(4).unwrap();
        let graph = Graph::capture(stream, |stream| group.broadcast(stream, &mut data, 0));
        refused(graph, Capture, &["between the replays"]);
        group.barrier(stream).unwrap();
    });
}

#[test]
fn a_time_out_of_zero_is_refused() {
    let alone = Rendezvous::threads(1).unwrap().remove(0);
    let joined = alone
        .with_timeout(Duration::ZERO)
        .join(&Device::cpu().unwrap());
    refused(joined, InvalidArgument, &["zero", "Duration::MAX"]);
    on_ranks(|group, stream| {
        refused(
            group.set_timeout(Duration::ZERO),
            InvalidArgument,
            &["zero"],
        );
        group.barrier(stream).unwrap();
    });
}

#[test]
fn impossible_groups_are_refused() {
    for size in [0, 1025, usize::MAX] {
        refused(Rendezvous::threads(size), InvalidArgument, &["1 to 1024"]);
    }
    refused(
        Rendezvous::tcp(2, 2, "localhost:1"),
        InvalidArgument,
        &["no rank 2"],
    );
    for address in [
        "",
        "localhost",
        "localhost:0",
        "localhost:65536",
        "::1:80",
        "a b:80",
        ":80",
    ] {
        refused(
            Rendezvous::tcp(0, 2, address),
            InvalidArgument,
            &["a host and a port"],
        );
    }
}

#[test]
fn processes_on_the_cpu_are_unsupported() {
    let rendezvous = Rendezvous::tcp(0, 2, "127.0.0.1:1").unwrap();
    refused(
        rendezvous.join(&Device::cpu().unwrap()),
        Unsupported,
        &["Rendezvous::threads"],
    );
}
