//! Capturing graphs and replaying them, with the driver's graphs and as plain launches.

use amdrt::interop::Tracked;
use amdrt::{Backend, Capture, ErrorKind, Graph, PinnedBuffer, Result, Stream};

use crate::common::kernels::{WithValue, add, apply, load, mix, mixed, set};
use crate::common::stall::delay;
use crate::common::{Drops, assert_same, kind, pooled_stream};
use crate::support::{device, isolated, stream};

/// As `Graph::capture`, in the given mode.
pub fn capture(
    stream: &Stream,
    plain: bool,
    record: impl FnOnce(&Stream) -> Result<()>,
) -> Result<Graph> {
    let mut graph = Graph::capture(stream, record)?;
    graph.set_plain(plain)?;
    Ok(graph)
}

/// Runs `body` with the driver's graphs, then with plain launches.
pub fn in_both_modes(body: impl Fn(bool) -> Result<()>) -> Result<()> {
    [false, true].into_iter().try_for_each(body)
}

#[test]
fn a_dropped_capture_runs_nothing_and_its_stream_refuses_work() -> Result<()> {
    let stream = stream();
    let mut buffer = stream.zeros::<u32>(4)?;
    let capture = Capture::new(&stream);
    let recording = capture.stream().clone();
    recording.fill(&mut buffer, 1)?;
    drop(capture);
    assert_eq!(kind(recording.fill(&mut buffer, 2)), ErrorKind::Capture);
    assert_eq!(stream.download(&buffer)?, [0; 4]);
    Ok(())
}

#[test]
fn captured_work_runs_once_per_replay_and_not_before() -> Result<()> {
    in_both_modes(|plain| {
        let stream = stream();
        let mut buffer = stream.zeros(64)?;
        let graph = capture(&stream, plain, |s| {
            assert!(s.is_capturing() && !stream.is_capturing());
            add(s, &mut buffer, 1)
        })?;
        assert_eq!(graph.device(), device());
        for replays in 0..4 {
            assert_eq!(stream.download(&buffer)?, [replays; 64]);
            stream.replay(&graph)?;
        }
        Ok(())
    })
}

#[test]
fn the_mode_can_change_between_replays() -> Result<()> {
    let stream = stream();
    let mut buffer = stream.zeros(64)?;
    let mut graph = Graph::capture(&stream, |s| add(s, &mut buffer, 1))?;
    for plain in [true, false, false, true, false] {
        graph.set_plain(plain)?;
        assert_eq!(
            graph.is_plain(),
            plain || device().backend() == Backend::Cpu
        );
        stream.replay(&graph)?;
    }
    assert_eq!(stream.download(&buffer)?, [5; 64]);
    Ok(())
}

#[test]
fn the_environment_can_make_plain_replay_the_default() {
    isolated(&[("AMDRT_PLAIN_GRAPHS", "1")], || {
        let stream = stream();
        let mut buffer = stream.zeros(1).unwrap();
        let graph = Graph::capture(&stream, |s| s.fill(&mut buffer, 1u8)).unwrap();
        assert!(graph.is_plain());
        stream.replay(&graph).unwrap();
        assert_eq!(stream.download(&buffer).unwrap(), [1]);
    });
}

#[test]
fn fills_and_copies_of_every_kind_are_captured() -> Result<()> {
    in_both_modes(|plain| {
        let stream = stream();
        let (mut bytes, mut halves) = (stream.zeros(5)?, stream.zeros(5)?);
        let (mut words, mut copy) = (stream.zeros(5)?, stream.zeros(5)?);
        let mut triples = stream.zeros(50_000)?;
        let graph = capture(&stream, plain, |s| {
            s.fill(bytes.slice_mut(1..4)?, 7u8)?;
            s.fill(&mut halves, 0x0102u16)?;
            s.fill(&mut words, 0x8102_0304u32)?;
            s.fill(&mut triples, [1u8, 2, 3])?;
            s.copy(&words, &mut copy)
        })?;
        stream.replay(&graph)?;
        assert_eq!(stream.download(&bytes)?, [0, 7, 7, 7, 0]);
        assert_eq!(stream.download(&halves)?, [0x0102; 5]);
        assert_eq!(stream.download(&copy)?, [0x8102_0304; 5]);
        assert_same(&stream.download(&triples)?, &vec![[1, 2, 3]; 50_000]);
        Ok(())
    })
}

#[test]
fn a_graph_with_no_work_replays() -> Result<()> {
    in_both_modes(|plain| {
        let stream = stream();
        let mut buffer = stream.filled(2, 1)?;
        stream.replay(&capture(&stream, plain, |_| Ok(()))?)?;
        stream.replay(&capture(&stream, plain, |s| s.join(&s.fork()?))?)?;
        stream.replay(&capture(&stream, plain, |s| {
            set(s, buffer.slice_mut(..0)?, 2)?;
            s.fill(buffer.slice_mut(..0)?, 2)
        })?)?;
        assert_eq!(stream.download(&buffer)?, [1, 1]);
        Ok(())
    })
}

#[test]
fn branches_are_ordered_by_their_buffers_and_joined_at_the_end() -> Result<()> {
    in_both_modes(|plain| {
        let stream = stream();
        let [mut root, mut left, mut right, mut out] = [(); 4].map(|()| stream.zeros(64).unwrap());
        let graph = capture(&stream, plain, |trunk| {
            add(trunk, &mut root, 1)?;
            let (first, second) = (trunk.fork()?, trunk.fork()?);
            mix(&first, &root, &root, &mut left)?;
            second.copy(&root, &mut right)?;
            trunk.join(&first)?;
            add(trunk, &mut root, 10)?;
            mix(&second.fork()?, &left, &right, &mut out)
        })?;
        let (mut expected_left, mut expected) = (0, 0);
        for root in [1, 12, 23] {
            stream.replay(&graph)?;
            expected_left = mixed(root, root, expected_left);
            expected = mixed(expected_left, root, expected);
        }
        assert_eq!(stream.download(&out)?, [expected; 64]);
        Ok(())
    })
}

#[test]
fn a_graph_has_at_most_64_branches() -> Result<()> {
    let stream = stream();
    let mut buffer = stream.zeros(1)?;
    let graph = Graph::capture(&stream, |trunk| {
        for _ in 1..64 {
            add(&trunk.fork()?, &mut buffer, 1)?;
        }
        assert_eq!(kind(trunk.fork()), ErrorKind::Capture);
        Ok(())
    })?;
    stream.replay(&graph)?;
    assert_eq!(stream.download(&buffer)?, [63]);
    Ok(())
}

#[test]
fn a_replay_in_a_capture_becomes_part_of_the_outer_graph() -> Result<()> {
    in_both_modes(|plain| {
        let stream = stream();
        let (mut x, mut out) = (stream.zeros(64)?, stream.zeros(64)?);
        let outer = capture(&stream, plain, |s| {
            let inner = Graph::capture(s, |s| {
                add(&s.fork()?, &mut x, 1)?;
                mix(s, &x, &x, &mut out)
            })?;
            s.replay(&inner)?;
            add(s, &mut x, 10)?;
            s.fork()?.replay(&inner)
        })?;
        stream.replay(&outer)?;
        assert_eq!(stream.download(&out)?, [mixed(12, 12, mixed(1, 1, 0)); 64]);
        Ok(())
    })
}

#[test]
fn a_buffer_made_in_a_capture_is_filled_at_once_and_by_each_replay() -> Result<()> {
    in_both_modes(|plain| {
        let stream = stream();
        let mut escaped = None;
        let graph = capture(&stream, plain, |s| {
            let table = s.outside_capture().upload(&[2; 8])?;
            mix(s, &table, &table, escaped.insert(s.filled(8, 5)?))
        })?;
        let buffer = escaped.unwrap();
        assert_eq!(stream.download(&buffer)?, [5; 8]);
        stream.replay(&graph)?;
        stream.replay(&graph)?;
        assert_eq!(stream.download(&buffer)?, [mixed(2, 2, 5); 8]);
        Ok(())
    })
}

#[test]
fn host_work_in_a_capture_is_an_error_and_the_capture_goes_on() -> Result<()> {
    let stream = stream();
    let mut buffer = stream.zeros::<u32>(1)?;
    let mut pinned = PinnedBuffer::zeros(&device(), 1)?;
    let event = stream.record()?;
    let graph = Graph::capture(&stream, |s| {
        let refusals = [
            s.upload(&[1u8]).map(drop),
            s.download(&buffer).map(drop),
            s.copy_from_pinned(&pinned, .., &mut buffer),
            s.copy_to_pinned(&buffer, &mut pinned, ..),
            s.synchronize(),
            s.is_idle().map(drop),
            s.record().map(drop),
            s.wait(&event),
            s.callback(drop),
            s.completion().map(drop),
            s.join(&stream),
            stream.join(s),
            Graph::capture(&stream, |other| other.join(s)).map(drop),
        ];
        for (index, refusal) in refusals.into_iter().enumerate() {
            assert_eq!(kind(refusal), ErrorKind::Capture, "call {index}");
        }
        add(s, &mut buffer, 1)
    })?;
    stream.replay(&graph)?;
    assert_eq!(stream.download(&buffer)?, [1]);
    Ok(())
}

#[test]
fn a_capture_that_fails_or_panics_runs_and_keeps_nothing() -> Result<()> {
    let (stream, pool) = pooled_stream();
    let mut buffer = stream.zeros(1)?;
    let failed = Graph::capture(&stream, |s| {
        add(s, &mut buffer, 1)?;
        s.synchronize()
    });
    assert_eq!(kind(failed), ErrorKind::Capture);
    let panicked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        Graph::capture(&stream, |s| {
            add(s, &mut buffer, 1)?;
            std::panic::resume_unwind(Box::new("on purpose"))
        })
    }));
    assert!(panicked.is_err());
    assert_eq!(stream.download(&buffer)?, [0]);
    drop(buffer);
    assert_eq!(pool.stats().used_bytes, 0);
    Ok(())
}

#[test]
fn a_stream_kept_from_a_capture_refuses_work() -> Result<()> {
    let stream = stream();
    let mut kept = None;
    Graph::capture(&stream, |s| s.fork().map(|fork| kept = Some(fork)))?;
    let (kept, mut buffer) = (kept.unwrap(), stream.zeros(1)?);
    assert_eq!(kind(add(&kept, &mut buffer, 1)), ErrorKind::Capture);
    assert_eq!(kind(kept.fork()), ErrorKind::Capture);
    Ok(())
}

#[test]
fn a_graph_keeps_its_buffers_module_and_plan() -> Result<()> {
    in_both_modes(|plain| {
        let (stream, pool) = pooled_stream();
        let (drops, mut out) = (Drops::default(), stream.zeros(64)?);
        let graph = {
            let kernel = load().kernel::<WithValue>("add")?;
            let plan = Tracked::new(&device(), drops.token());
            let mut total = stream.filled(64, 100)?;
            capture(&stream, plain, |s| {
                apply(s, &kernel, &mut total, 1)?;
                // SAFETY: there is no work.
                unsafe { s.enqueue(&[plan.access()], |_| Ok(())) }?;
                s.copy(&total, &mut out)
            })?
        };
        device().synchronize()?;
        pool.trim()?;
        let bystander = stream.filled(64, 7u32)?;
        stream.replay(&graph)?;
        assert_eq!(drops.count(), 0);
        delay(&stream, 5000)?;
        stream.replay(&graph)?;
        drop(graph);
        assert_eq!(stream.download(&out)?, [102; 64]);
        assert_eq!(stream.download(&bystander)?, [7; 64]);
        device().synchronize()?;
        assert_eq!((drops.count(), pool.stats().used_bytes), (1, 1024));
        Ok(())
    })
}

#[test]
fn replays_are_ordered_against_other_streams_and_each_other() -> Result<()> {
    in_both_modes(|plain| {
        let (writer, replayers) = (stream(), [stream(), stream()]);
        let (mut input, mut out) = (writer.zeros(64)?, writer.zeros(64)?);
        let graph = capture(&writer, plain, |s| mix(s, &input, &input, &mut out))?;
        let mut expected = 0;
        for round in 0..6 {
            let replayer = &replayers[round as usize % 2];
            delay(if round < 3 { &writer } else { replayer }, 3000)?;
            writer.fill(&mut input, round)?;
            replayer.replay(&graph)?;
            expected = mixed(round, round, expected);
        }
        assert_eq!(writer.download(&out)?, [expected; 64]);
        Ok(())
    })
}
