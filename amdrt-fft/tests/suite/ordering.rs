//! Plans in graphs, on several streams, and dropped while their work is pending.

use std::sync::mpsc;
use std::time::Duration;

use amdrt::{Graph, Pool};
use amdrt_fft::{Complex, Fft, RealFft, Transform};
use amdrt_testkit::{device, sized, stream, visit};

fn samples(seed: u64, len: usize) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| rng.f32()).collect()
}

#[track_caller]
fn assert_close(got: &[f32], want: &[f32]) {
    assert_eq!(got.len(), want.len());
    for (index, (got, want)) in got.iter().zip(want).enumerate() {
        assert!(
            (got - want).abs() < 1e-4,
            "element {index} is {got}, not {want}"
        );
    }
}

#[test]
fn a_graph_may_be_the_first_use_of_a_plan_and_outlive_it() {
    let stream = stream();
    let shape: &[usize] = sized(&[6, 10_007], &[12]);
    let len = shape.iter().product();
    let mut input = stream.zeros::<f32>(len).unwrap();
    let mut output = stream.zeros::<f32>(len).unwrap();
    let mut graph = Graph::capture(&stream, |stream| {
        let mut plan = RealFft::new(&stream.device(), &Transform::new(shape))?;
        let mut spectrum = stream.zeros(plan.spectrum_len())?;
        plan.forward(stream, &input, &mut spectrum)?;
        plan.inverse(stream, &spectrum, &mut output)
    })
    .unwrap();
    stream.device().synchronize().unwrap();

    for (seed, plain) in [(1, false), (2, false), (3, true), (4, false)] {
        graph.set_plain(plain).unwrap();
        let signal = samples(seed, len);
        stream.copy_from_host(&signal, &mut input).unwrap();
        device().stream().unwrap().replay(&graph).unwrap();
        assert_close(&stream.download(&output).unwrap(), &signal);
    }
}

#[test]
fn streams_that_share_a_plan_do_not_mix_their_data() {
    let streams = [stream(), stream(), stream()];
    let n = sized(40_000, 12);
    let mut plan = RealFft::<f32>::new(&device(), &Transform::new(&[n])).unwrap();
    let mut results = Vec::new();
    for round in 0..6 {
        let (first, second) = (&streams[round % 3], &streams[(round + 1) % 3]);
        let mut signal = first.upload(&samples(round as u64, n)).unwrap();
        let mut spectrum = first.zeros(plan.spectrum_len()).unwrap();
        plan.forward(first, &signal, &mut spectrum).unwrap();
        first.fill(&mut signal, f32::NAN).unwrap();
        plan.inverse(second, &spectrum, &mut signal).unwrap();
        results.push(signal);
    }
    drop(plan);
    for (round, signal) in results.iter().enumerate() {
        assert_close(
            &streams[0].download(signal).unwrap(),
            &samples(round as u64, n),
        );
    }
}

#[test]
fn a_prepared_plan_allocates_nothing() {
    let pool = Pool::new(&device());
    let stream = stream().with_pool(&pool).unwrap();
    let mut plan = RealFft::<f32>::new(&device(), &Transform::new(&[12])).unwrap();
    let (spectrum, mut signal) = (stream.zeros(7).unwrap(), stream.zeros(12).unwrap());
    plan.inverse(&stream, &spectrum, &mut signal).unwrap();
    let before = pool.stats();
    plan.inverse(&stream, &spectrum, &mut signal).unwrap();
    assert_eq!(pool.stats(), before);
}

#[test]
fn threads_plan_and_transform_side_by_side() {
    std::thread::scope(|scope| {
        for value in [1.0f32, 2.0, 3.0, 4.0] {
            scope.spawn(move || {
                let stream = stream();
                let mut plan = Fft::new(&device(), &Transform::new(&[12])).unwrap();
                let mut data = stream.filled(12, Complex::from(value)).unwrap();
                plan.forward_in_place(&stream, &mut data).unwrap();
                assert_close(&[stream.download(&data).unwrap()[0].re], &[12.0 * value]);
            });
        }
    });
}

/// Planning makes a call that the driver refuses during any capture, and that breaks the capture.
#[test]
fn a_plan_is_made_while_another_thread_builds_a_graph() {
    let transform = |value: f32| {
        // cuFFT does so only for some lengths, such as a large prime.
        let (stream, n) = (stream(), sized(10_007, 12));
        let mut plan = Fft::new(&device(), &Transform::new(&[n])).unwrap();
        let mut data = stream.filled(n, Complex::from(value)).unwrap();
        plan.forward_in_place(&stream, &mut data).unwrap();
        assert_close(
            &[stream.download(&data).unwrap()[0].re / n as f32],
            &[value],
        );
    };
    // Its kernel is compiled now, so that the second plan takes less time than the capture.
    transform(1.0);
    let (open, opened) = mpsc::channel();
    let planner = std::thread::spawn(move || {
        let _ = opened.recv();
        transform(2.0);
    });

    let stream = stream();
    let mut data = stream.zeros::<u32>(2).unwrap();
    let graph = Graph::capture(&stream, |stream| {
        visit(stream, move |_| {
            let _ = open.send(());
            std::thread::sleep(Duration::from_millis(200));
            Ok(())
        })?;
        stream.fill(&mut data, 7)
    });
    stream.replay(&graph.unwrap()).unwrap();
    planner.join().unwrap();
    assert_eq!(stream.download(&data).unwrap(), [7, 7]);
}
