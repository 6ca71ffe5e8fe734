//! Ranks whose calls differ all get an error, nothing moves, and the group goes on.

use amdrt::ErrorKind::InvalidArgument;
use amdrt::{DeviceBuffer, Result, Stream};
use amdrt_ccl::{Communicator, Op};

use crate::common::{on_several_ranks, refused};

/// `call` is told whether its rank is the last one, which is the one that differs.
fn disagree(
    words: &[&str],
    call: impl Fn(&mut Communicator, &Stream, &mut DeviceBuffer<u32>, bool) -> Result<()> + Sync,
) {
    on_several_ranks(|group, stream| {
        let (rank, size) = (group.rank() as u32, group.size() as u32);
        let mut data = stream.filled(60, rank).unwrap();
        refused(
            call(group, stream, &mut data, rank == size - 1),
            InvalidArgument,
            words,
        );
        assert_eq!(stream.download(&data).unwrap(), [rank; 60]);
        group
            .all_reduce_in_place(stream, &mut data, Op::Max)
            .unwrap();
        assert_eq!(stream.download(&data).unwrap(), [size - 1; 60]);
    });
}

#[test]
fn on_the_length() {
    disagree(&["of 60 u32", "of 0 u32"], |group, stream, data, odd| {
        group.all_reduce_in_place(stream, data.slice_mut(..if odd { 0 } else { 60 })?, Op::Sum)
    });
}

#[test]
fn on_the_type() {
    disagree(
        &["60 u32", "60 f32"],
        |group, stream, data, odd| match odd {
            true => group.broadcast(stream, data.view_mut().cast::<f32>()?, 0),
            false => group.broadcast(stream, data, 0),
        },
    );
}

#[test]
fn on_the_root() {
    disagree(
        &["from rank 0", "from rank 1"],
        |group, stream, data, odd| group.broadcast(stream, data, usize::from(odd)),
    );
}

#[test]
fn on_the_operation() {
    disagree(&["Sum", "Min"], |group, stream, data, odd| {
        group.reduce_scatter_in_place(stream, data, if odd { Op::Min } else { Op::Sum })
    });
}

#[test]
fn on_the_collective() {
    disagree(
        &["all_gather", "barrier"],
        |group, stream, data, odd| match odd {
            true => group.barrier(stream),
            false => group.all_gather_in_place(stream, data),
        },
    );
    disagree(
        &["all_gather", "receive"],
        |group, stream, data, odd| match odd {
            true => group.receive(stream, data, 0),
            false => group.all_gather_in_place(stream, data),
        },
    );
}

#[test]
fn a_message_longer_than_its_receivers_room_stops_the_whole_ring() {
    disagree(
        &["send of 30 u32", "receive of 29 u32"],
        |group, stream, data, odd| {
            let (rank, size) = (group.rank(), group.size());
            let (sent, room) = data.split_at_mut(30)?;
            let room = room.into_slice(usize::from(odd)..)?;
            group.exchange(
                stream,
                sent,
                (rank + 1) % size,
                room,
                (rank + size - 1) % size,
            )
        },
    );
}

#[test]
fn ranks_that_all_send_first_get_an_error_and_not_a_deadlock() {
    disagree(&["called send", "exchange"], |group, stream, data, _| {
        group.send(stream, &*data, (group.rank() + 1) % group.size())
    });
}
