//! Sending, receiving and exchanging.

use crate::common::{on_ranks, on_several_ranks};

#[test]
fn a_ring_shifts_messages_of_different_lengths() {
    on_ranks(|group, stream| {
        let (rank, size) = (group.rank(), group.size());
        let (next, previous) = ((rank + 1) % size, (rank + size - 1) % size);
        for step in [0, 20_011] {
            let message = |from: usize| -> Vec<u32> {
                (3..4 + (from * step) as u32)
                    .map(|n| n ^ from as u32)
                    .collect()
            };
            let sent = stream.upload(&message(rank)).unwrap();
            let mut received = stream.zeros::<u32>(message(previous).len()).unwrap();
            group
                .exchange(stream, &sent, next, &mut received, previous)
                .unwrap();
            assert!(stream.download(&received).unwrap() == message(previous));
        }
    });
}

#[test]
fn rank_zero_hears_from_each_rank_in_its_own_order() {
    on_several_ranks(|group, stream| {
        let mut data = stream.filled(100, group.rank() as f32).unwrap();
        if group.rank() > 0 {
            group.send(stream, data.slice(..0).unwrap(), 0).unwrap();
            return group.send(stream, &data, 0).unwrap();
        }
        for from in (1..group.size()).rev() {
            group
                .receive(stream, data.slice_mut(..0).unwrap(), from)
                .unwrap();
            group.receive(stream, &mut data, from).unwrap();
            assert_eq!(stream.download(&data).unwrap(), [from as f32; 100]);
        }
    });
}

#[test]
fn a_pipeline_has_a_send_and_a_receive_at_its_ends() {
    on_several_ranks(|group, stream| {
        let (rank, last) = (group.rank(), group.size() - 1);
        let sent = stream.filled(9, rank as u64).unwrap();
        let mut received = stream.filled(9, u64::MAX).unwrap();
        match rank {
            0 => group.send(stream, &sent, 1),
            _ if rank == last => group.receive(stream, &mut received, rank - 1),
            _ => group.exchange(stream, &sent, rank + 1, &mut received, rank - 1),
        }
        .unwrap();
        assert_eq!(
            stream.download(&received).unwrap(),
            [(rank as u64).wrapping_sub(1); 9]
        );
    });
}
