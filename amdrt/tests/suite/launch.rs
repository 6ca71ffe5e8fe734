//! Launches: their arguments, shapes, limits and cost in memory.

use amdrt::{Backend, Dynamic, DynamicArgument, ErrorKind, In, LaunchConfig, Out, Result};

use crate::common::kernels::{MIX, MODULE, SET, add, mixed, over, set};
use crate::common::{Particle, alone, assert_fails, assert_same, heap, kind};
use crate::support::{device, sized, stream};

#[test]
fn a_launch_writes_its_view_and_nothing_else() -> Result<()> {
    let stream = stream();
    for len in [0, 1, 63, 64, 65, sized(1_000_003, 1003)] {
        let mut buffer = stream.zeros(len + 2)?;
        set(&stream, buffer.slice_mut(1..1 + len)?, 7)?;
        let expected = [vec![0], vec![7; len], vec![0]].concat();
        assert_same(&stream.download(&buffer)?, &expected);
    }
    Ok(())
}

#[test]
fn scalars_of_mixed_sizes_arrive() -> Result<()> {
    let stream = stream();
    let scalars = MODULE.kernel::<(u8, i64, i16, f32, bool, f64, Out<f64>)>("scalars")?;
    let mut out = stream.zeros(6)?;
    let arguments = (200, -(1 << 40), -300, 0.25, true, 1e100, &mut out);
    // SAFETY: one thread writes six elements.
    unsafe { stream.launch(&scalars, LaunchConfig::new(1, 1), arguments) }?;
    let expected = [200.0, -(2f64.powi(40)), -300.0, 0.25, 1.0, 1e100];
    assert_eq!(stream.download(&out)?, expected);
    Ok(())
}

#[test]
fn a_struct_passes_by_value_and_in_a_buffer() -> Result<()> {
    let stream = stream();
    let particle = |position, id, mass| Particle { position, id, mass };
    let shift = MODULE.kernel::<(u32, Out<Particle>, Particle)>("shift")?;
    let mut particles = stream.filled(70, particle([1.0, 2.0, 3.0], 4, 5.0))?;
    let by = particle([10.0, 20.0, 30.0], 40, 0.5);
    // SAFETY: each of the 70 elements is changed by one thread.
    unsafe { stream.launch(&shift, over(70), (70, &mut particles, by)) }?;
    let expected = particle([11.0, 22.0, 33.0], 44, 2.5);
    assert_eq!(stream.download(&particles)?, [expected; 70]);
    Ok(())
}

#[test]
fn none_is_a_null_pointer() -> Result<()> {
    let stream = stream();
    let optional = MODULE.kernel::<(In<u32>, Out<u32>)>("optional")?;
    let (input, mut out) = (stream.upload(&[7])?, stream.zeros(2)?);
    let (first, second) = out.split_at_mut(1)?;
    let one = LaunchConfig::new(1, 1);
    // SAFETY: one thread touches one element of each view that it is given.
    unsafe {
        stream.launch(&optional, one, (Some(input.view()), Some(first)))?;
        stream.launch(&optional, one, (None, second))?;
        stream.launch(&optional, one, (&input, None))?;
    }
    assert_eq!(stream.download(&out)?, [7, 404]);
    Ok(())
}

#[test]
fn grids_and_blocks_have_three_axes() -> Result<()> {
    let stream = stream();
    let coordinates = MODULE.kernel::<(Out<u32>,)>("coordinates")?;
    let mut out = stream.zeros(24 * 30)?;
    let config = LaunchConfig::new((4, 3, 2), [5, 2, 3]);
    // SAFETY: there is an element for each thread.
    unsafe { stream.launch(&coordinates, config, (&mut out,)) }?;
    let digits = |i: u32, x: u32, y: u32| ((i / x / y) << 8) | ((i / x % y) << 4) | (i % x);
    let expected = (0..24 * 30).map(|i| (digits(i / 30, 4, 3) << 12) | digits(i % 30, 5, 2));
    assert_same(&stream.download(&out)?, &Vec::from_iter(expected));
    Ok(())
}

#[test]
fn each_block_has_its_own_shared_memory() -> Result<()> {
    let stream = stream();
    let neighbours = MODULE.kernel::<(Out<u32>,)>("neighbours")?;
    let mut out = stream.zeros(64 * 64)?;
    // SAFETY: there is an element for each thread, and blocks have 64 threads.
    unsafe { stream.launch(&neighbours, LaunchConfig::new(64, 64), (&mut out,)) }?;
    let expected = Vec::from_iter((0..64 * 64).map(|index| index / 64));
    assert_same(&stream.download(&out)?, &expected);
    Ok(())
}

#[test]
fn dynamic_shared_memory_reaches_the_limit_of_the_device() -> Result<()> {
    let stream = stream();
    let reverse = MODULE.kernel::<(u32, Out<u32>)>("reverse")?;
    let room = device().properties().max_shared_bytes() - reverse.static_shared_bytes();
    for len in [5, room as u32 / 4] {
        let mut data = stream.upload(&Vec::from_iter(0..len))?;
        let config = LaunchConfig::new(1, 128).shared_bytes(4 * len as usize);
        // SAFETY: one block, with a word of shared memory for each element.
        unsafe { stream.launch(&reverse, config, (len, &mut data)) }?;
        assert_same(&stream.download(&data)?, &Vec::from_iter((0..len).rev()));
    }
    Ok(())
}

#[test]
fn a_shape_past_a_limit_is_refused_before_the_driver_sees_it() -> Result<()> {
    let (stream, device) = (stream(), device());
    let limits = device.properties();
    let mut buffer = stream.zeros::<u32>(1)?;
    // SAFETY: whatever the shape, only the one element is written.
    let mut launch = |config| unsafe { stream.launch(&SET, config, (1, &mut buffer, 9)) };
    let too_many = launch(LaunchConfig::new(1 << 24, 256));
    assert_fails(too_many, ErrorKind::InvalidArgument, &["set", "2^32"]);
    for config in [
        LaunchConfig::new(1, 0),
        LaunchConfig::new(1, limits.max_block_threads() + 1),
        LaunchConfig::new(1, (64, 64)),
        LaunchConfig::new(1, [u32::MAX; 3]),
        LaunchConfig::new((1, u32::MAX), (1, 2)),
        LaunchConfig::linear(usize::MAX, 256),
        LaunchConfig::linear(10, 0),
        LaunchConfig::new(1, 1).shared_bytes(limits.max_shared_bytes() + 1),
        LaunchConfig::new(1, 1).shared_bytes((1 << 32) + 4),
    ] {
        let error = launch(config).unwrap_err();
        let seen = (error.kind(), error.call());
        assert_eq!(seen, (ErrorKind::InvalidArgument, None), "{config:?}");
    }
    launch(LaunchConfig::new((1, 0), 64))?;
    assert_eq!(stream.download(&buffer)?, [0]);
    add(&stream, &mut buffer, 1)?;
    assert_eq!(stream.download(&buffer)?, [1]);
    Ok(())
}

#[test]
fn a_strided_shape_fits_any_number_of_items() {
    let most = LaunchConfig::new(1 << 16, 256);
    assert_eq!(LaunchConfig::strided(usize::MAX, 256), most);
    assert_eq!(LaunchConfig::strided(257, 256), LaunchConfig::new(2, 256));
}

#[test]
fn dynamic_arguments_are_checked_at_each_launch() -> Result<()> {
    use DynamicArgument as A;
    let stream = stream();
    let mix = MODULE.kernel::<Dynamic>("mix")?;
    let (x, floats) = (stream.filled(4, 2u32)?, stream.zeros::<f32>(4)?);
    let mut out = stream.zeros::<u32>(4)?;
    // SAFETY: every list that passes the check has a length of 4 and three such buffers.
    let launch = |arguments: Vec<A<'_>>| unsafe { stream.launch(&mix, over(4), arguments) };
    let four = || A::value(4u32);
    for refusal in [
        launch(vec![]),
        launch(vec![four(), A::input(&x), A::input(&x)]),
        launch(vec![four(), A::input(&x), A::input(&x), A::input(&x)]),
        launch(vec![
            four(),
            A::input(&floats),
            A::input(&x),
            A::output(&mut out),
        ]),
        launch(vec![
            A::bytes(&[4]),
            A::input(&x),
            A::input(&x),
            A::output(&mut out),
        ]),
    ] {
        assert_eq!(kind(refusal), ErrorKind::SignatureMismatch);
    }
    for len in [four(), A::bytes(&4u32.to_ne_bytes())] {
        launch(vec![len, A::input(&x), A::input(&x), A::output(&mut out)])?;
    }
    assert_eq!(stream.download(&out)?, [mixed(2, 2, mixed(2, 2, 0)); 4]);
    Ok(())
}

#[test]
fn untyped_and_null_arguments_fit_any_pointer_that_allows_their_access() -> Result<()> {
    use DynamicArgument as A;
    let stream = stream();
    let mix = MODULE.kernel::<Dynamic>("mix")?;
    let sizes: Vec<_> = mix.parameters().iter().map(|p| p.pointee_size()).collect();
    assert_eq!(sizes, [None, Some(4), Some(4), Some(4)]);
    let (x, mut out) = (stream.filled(1, [2u32; 4])?, stream.zeros::<u32>(4)?);
    // SAFETY: every list that passes the check has buffers of its length.
    let launch = |arguments: Vec<A<'_>>| unsafe { stream.launch(&mix, over(4), arguments) };
    let (len, input) = (A::value::<u32>, || A::input(&x).untyped());
    for refusal in [
        launch(vec![len(4), input(), input(), input()]),
        launch(vec![A::null(), input(), input(), A::output(&mut out)]),
    ] {
        assert_eq!(kind(refusal), ErrorKind::SignatureMismatch);
    }
    launch(vec![len(0), A::null(), A::null(), A::null()])?;
    launch(vec![len(4), input(), input(), A::output(&mut out)])?;
    assert_eq!(stream.download(&out)?, [mixed(2, 2, 0); 4]);
    Ok(())
}

#[test]
fn launches_keep_no_memory_and_on_a_gpu_allocate_none() {
    alone(|| {
        let stream = stream();
        let (a, b) = (stream.filled(1, 1)?, stream.filled(1, 2)?);
        let mut out = stream.zeros(1)?;
        let mut run = |launches| {
            let before = heap::allocations();
            for _ in 0..launches {
                // SAFETY: one thread touches the one element of each buffer.
                unsafe { stream.launch(&MIX, LaunchConfig::new(1, 1), (1, &a, &b, &mut out)) }?;
            }
            let allocations = heap::allocations() - before;
            stream.synchronize().map(|()| allocations)
        };
        let launches = sized(100_000, 200);
        run(10)?;
        let before = heap::live_bytes();
        let allocations = run(launches)?;
        // The CPU keeps a copy of the arguments, in a queue that may have grown to its limit.
        let (growth, on_cpu) = (
            heap::live_bytes().saturating_sub(before),
            device().backend() == Backend::Cpu,
        );
        assert!(growth <= 128 << 10, "{growth} more bytes are live");
        assert!(on_cpu || allocations == 0, "{allocations} allocations");
        let expected = (0..launches + 10).fold(0, |out, _| mixed(1, 2, out));
        assert_eq!(stream.download(&out)?, [expected]);
        Ok(())
    });
}
