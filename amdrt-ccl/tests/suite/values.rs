//! What each collective computes, against arithmetic on the host.

use std::fmt::Debug;

use amdrt::{Stream, bf16, f16};
use amdrt_ccl::{Communicator, Element, Op};
use amdrt_testkit::sized;

use crate::common::on_ranks;

const OPS: [Op; 5] = [Op::Sum, Op::Product, Op::Min, Op::Max, Op::Average];

/// Different on every rank and at every index, and exact in any sum of a few.
fn mark(rank: usize, index: usize) -> i64 {
    (index as i64 * 7919 + 1) * (rank as i64 + 1) - 1000
}

fn marks(rank: usize, len: usize) -> Vec<i64> {
    (0..len).map(|index| mark(rank, index)).collect()
}

fn sums(size: usize, len: usize) -> Vec<i64> {
    let sum = |index| (0..size).map(|rank| mark(rank, index)).sum();
    (0..len).map(sum).collect()
}

/// The inputs are so small that only an average is rounded, by `tolerance` at most.
fn check_ops<T: Element + Debug>(
    (group, stream): (&mut Communicator, &Stream),
    (least, tolerance): (i32, f64),
    narrow: fn(f64) -> T,
    widen: fn(T) -> f64,
) {
    const LEN: usize = 67;
    let size = group.size();
    let value =
        |rank: usize, index: usize| f64::from(least + ((index / (rank + 1) + rank) % 3) as i32);
    let own: Vec<T> = (0..LEN).map(|i| narrow(value(group.rank(), i))).collect();
    let input = stream.upload(&own).unwrap();
    for op in OPS {
        let mut output = stream.filled(LEN, narrow(77.0)).unwrap();
        group.all_reduce(stream, &input, &mut output, op).unwrap();
        for (index, got) in stream.download(&output).unwrap().into_iter().enumerate() {
            let all = (0..size).map(|rank| value(rank, index));
            let exact = match op {
                Op::Sum => all.sum(),
                Op::Product => all.product(),
                Op::Min => all.fold(f64::MAX, f64::min),
                Op::Max => all.fold(f64::MIN, f64::max),
                _ => all.sum::<f64>() / size as f64,
            };
            let allowed = if op == Op::Average { tolerance } else { 0.0 };
            let (name, error) = (
                std::any::type_name::<T>(),
                widen(got) - widen(narrow(exact)),
            );
            assert!(
                error.abs() <= allowed,
                "{op:?} of {name} at {index}: {got:?}, not {exact}"
            );
        }
    }
}

#[test]
fn every_operation_works_on_every_element_type() {
    on_ranks(|group, stream| {
        macro_rules! primitives {
            ($($ty:ty: $range:expr),*) => {
                $(check_ops((group, stream), $range, |x| x as $ty, |x| x as f64);)*
            };
        }
        primitives!(i8: (-2, 0.0), i32: (-2, 0.0), i64: (-2, 0.0));
        primitives!(u8: (1, 0.0), u32: (1, 0.0), u64: (1, 0.0));
        primitives!(f32: (-2, 1e-6), f64: (-2, 1e-14));
        check_ops((group, stream), (-2, 4e-3), f16::from_f64, f16::to_f64);
        check_ops((group, stream), (-2, 4e-2), bf16::from_f64, bf16::to_f64);
    });
}

#[test]
fn integers_wrap_and_compare_by_their_own_sign() {
    on_ranks(|group, stream| {
        let (rank, size) = (group.rank(), group.size());
        let mut bytes = stream.upload(&[200u8]).unwrap();
        group
            .all_reduce_in_place(stream, &mut bytes, Op::Sum)
            .unwrap();
        assert_eq!(stream.download(&bytes).unwrap(), [(200 * size) as u8]);

        let mut large = stream
            .upload(&[if rank == 0 { u64::MAX } else { 1 }])
            .unwrap();
        group
            .all_reduce_in_place(stream, &mut large, Op::Max)
            .unwrap();
        assert_eq!(stream.download(&large).unwrap(), [u64::MAX]);
    });
}

#[test]
fn all_reduce_is_exact_at_any_length_and_leaves_its_input() {
    on_ranks(|group, stream| {
        for len in [0, 1, 63, 4097, sized(300_001, 70_001)] {
            let own = marks(group.rank(), len);
            let mut input = stream.upload(&own).unwrap();
            let mut output = stream.zeros::<i64>(len).unwrap();
            group
                .all_reduce(stream, &input, &mut output, Op::Sum)
                .unwrap();
            assert!(stream.download(&input).unwrap() == own);
            group
                .all_reduce_in_place(stream, &mut input, Op::Sum)
                .unwrap();
            let expected = sums(group.size(), len);
            assert!(stream.download(&output).unwrap() == expected, "{len}");
            assert!(stream.download(&input).unwrap() == expected, "{len}");
        }
    });
}

#[test]
fn an_unaligned_view_changes_and_its_neighbours_do_not() {
    on_ranks(|group, stream| {
        let mut data = stream.filled(50, 1u8).unwrap();
        let view = data.slice_mut(3..40).unwrap();
        group.all_reduce_in_place(stream, view, Op::Sum).unwrap();
        let mut expected = [1; 50];
        expected[3..40].fill(group.size() as u8);
        assert_eq!(stream.download(&data).unwrap(), expected);
    });
}

#[test]
fn broadcast_and_reduce_work_from_every_root() {
    on_ranks(|group, stream| {
        let (rank, size) = (group.rank(), group.size());
        for root in 0..size {
            let mut triples = stream.upload(&[[rank as u16, 7, 9]; 11]).unwrap();
            group.broadcast(stream, &mut triples, root).unwrap();
            assert_eq!(
                stream.download(&triples).unwrap(),
                [[root as u16, 7, 9]; 11]
            );

            let mut data = stream.upload(&marks(rank, 300)).unwrap();
            group
                .reduce_in_place(stream, &mut data, Op::Sum, root)
                .unwrap();
            let expected = if rank == root {
                sums(size, 300)
            } else {
                marks(rank, 300)
            };
            assert_eq!(stream.download(&data).unwrap(), expected);
        }
    });
}

#[test]
fn all_gather_puts_the_parts_in_order_of_rank() {
    on_ranks(|group, stream| {
        let (rank, size) = (group.rank(), group.size());
        for len in [0, 1, 1001] {
            let expected: Vec<i64> = (0..size).flat_map(|rank| marks(rank, len)).collect();
            let own = stream.upload(&marks(rank, len)).unwrap();
            // Odd ranks use the in-place form first, so that the forms meet.
            for in_place in [rank % 2 == 1, rank % 2 == 0] {
                let mut all = stream.filled(size * len, -1i64).unwrap();
                if in_place {
                    stream
                        .copy(&own, all.slice_mut(rank * len..(rank + 1) * len).unwrap())
                        .unwrap();
                    group.all_gather_in_place(stream, &mut all).unwrap();
                } else {
                    group.all_gather(stream, &own, &mut all).unwrap();
                }
                assert_eq!(stream.download(&all).unwrap(), expected);
            }
        }
    });
}

#[test]
fn reduce_scatter_gives_each_rank_its_part() {
    on_ranks(|group, stream| {
        let (rank, size) = (group.rank(), group.size());
        for len in [0, 1, 1001] {
            let (part, all) = (rank * len..(rank + 1) * len, sums(size, size * len));
            let mut expected = marks(rank, size * len);
            let mut input = stream.upload(&expected).unwrap();
            let mut output = stream.zeros::<i64>(len).unwrap();
            group
                .reduce_scatter(stream, &input, &mut output, Op::Sum)
                .unwrap();
            assert_eq!(stream.download(&output).unwrap(), all[part.clone()]);

            group
                .reduce_scatter_in_place(stream, &mut input, Op::Sum)
                .unwrap();
            expected[part.clone()].copy_from_slice(&all[part]);
            assert_eq!(stream.download(&input).unwrap(), expected);
        }
    });
}
