//! What libraries and foreign code use: `enqueue`, handles, scratch memory and raw pointers.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::channel;

use amdrt::interop::{Context, DevicePtr, PerDevice, Tracked};
use amdrt::{Backend, DeviceBuffer, Error, ErrorKind, Graph, Pool, Result, Stream, ViewMut};
use amdrt_cuda_sys::cuda;
use amdrt_hip_sys::hip;

use crate::common::kernels::{add, load, set};
use crate::common::stall::{Stall, delay, warm_streams};
use crate::common::{Drops, Token, alone, kind, other_device, pooled_stream};
use crate::graph::{capture, in_both_modes};
use crate::support::{device, stream, visit};

/// Copies words with the back end's own API, as a library would.
///
/// # Safety
///
/// The ranges are apart, and are the context's or were declared to it.
unsafe fn native_copy(
    context: &mut Context<'_>,
    from: DevicePtr<u32>,
    to: DevicePtr<u32>,
    len: usize,
) -> Result<()> {
    let (stream, bytes) = (context.native_stream(), 4 * len);
    // SAFETY: the caller's promise, and the stream is of the back end that is called.
    unsafe {
        match context.device().backend() {
            Backend::Hip => {
                let kind = hip::hipMemcpyKind::hipMemcpyDeviceToDevice;
                let (to, from) = (to.get().cast(), from.get().cast());
                let status = hip::load()?.hipMemcpyAsync(to, from, bytes, kind, stream.cast())?;
                assert_eq!(status, hip::hipError_t::hipSuccess);
            }
            Backend::Cuda => {
                let (to, from) = (to.get() as _, from.get() as _);
                let status = cuda::load()?.cuMemcpyDtoDAsync_v2(to, from, bytes, stream.cast())?;
                assert_eq!(status, cuda::CUresult::CUDA_SUCCESS);
            }
            _ => context.run_on_host(move || from.get().copy_to(to.get(), len))?,
        }
    }
    Ok(())
}

/// A library's operation: swaps the halves of `data` through scratch memory.
fn swap_halves(stream: &Stream, mut data: ViewMut<'_, u32>) -> Result<()> {
    let len = data.len() / 2;
    let (front, back) = (data.device_ptr(), data.slice(len..)?.device_ptr());
    // SAFETY: the copies are between the halves of the declared view and the scratch memory.
    unsafe {
        stream.enqueue(&[data.access_mut()], move |context| {
            let scratch = context.scratch(4 * len)?.cast();
            assert!((scratch.get() as usize).is_multiple_of(256));
            native_copy(context, front, scratch, len)?;
            native_copy(context, back, front, len)?;
            native_copy(context, scratch, back, len)
        })
    }
}

#[test]
fn foreign_work_is_ordered_like_our_own() -> Result<()> {
    let (first, second) = (stream(), stream());
    let mut data = first.zeros(4)?;
    delay(&first, 10_000)?;
    set(&first, data.slice_mut(..2)?, 1)?;
    swap_halves(&second, data.view_mut())?;
    assert_eq!(first.download(&data)?, [0, 0, 1, 1]);
    Ok(())
}

#[test]
fn scratch_memory_grows_stays_with_its_stream_and_returns_with_it() -> Result<()> {
    let (library, pool) = pooled_stream();
    let stream = stream();
    for len in [2, 2048, 16] {
        let mut data = stream.upload(&Vec::from_iter(0..len))?;
        swap_halves(&library, data.view_mut())?;
        let expected = Vec::from_iter((len / 2..len).chain(0..len / 2));
        assert_eq!(stream.download(&data)?, expected);
    }
    assert_eq!((pool.stats().used_bytes, pool.stats().misses), (4096, 2));
    let too_much = visit(&library, |context| context.scratch(usize::MAX).map(drop));
    assert_eq!(kind(too_much), ErrorKind::OutOfMemory);
    drop(library);
    assert_eq!(pool.stats().used_bytes, 0);
    Ok(())
}

#[test]
fn foreign_work_is_captured_with_its_scratch_memory() -> Result<()> {
    in_both_modes(|plain| {
        let (stream, pool) = pooled_stream();
        let mut small = stream.upload(&[1, 2])?;
        let mut large = stream.upload(&[[3; 500], [4; 500]].concat())?;
        let graph = capture(&stream, plain, |s| {
            swap_halves(s, small.view_mut())?;
            swap_halves(&s.fork()?, large.view_mut())?;
            add(s, small.slice_mut(..1)?, 10)
        })?;
        pool.trim()?;
        let bystander = stream.filled(500, 7u32)?;
        (0..3).try_for_each(|_| stream.replay(&graph))?;
        assert_eq!(stream.download(&small)?, [22, 11]);
        assert_eq!(stream.download(large.slice(499..501)?)?, [4, 3]);
        assert_eq!(stream.download(&bystander)?, [7; 500]);
        drop((graph, stream, small, large, bystander));
        device().synchronize()?;
        assert_eq!(pool.stats().used_bytes, 0);
        Ok(())
    })
}

#[test]
fn a_graph_takes_over_its_streams_scratch_memory() -> Result<()> {
    let ((library, pool), other) = (pooled_stream(), stream());
    let halves = |front, back| [[front; 512], [back; 512]].concat();
    let (mut early, mut late) = (other.upload(&halves(1, 2))?, other.upload(&halves(3, 4))?);
    delay(&library, 10_000)?;
    swap_halves(&library, early.view_mut())?;
    let before = pool.stats().used_bytes;
    let graph = Graph::capture(&library, |s| swap_halves(s, late.view_mut()))?;
    assert_eq!(pool.stats().used_bytes, before);
    other.replay(&graph)?;
    assert_eq!(other.download(&early)?, halves(2, 1));

    // The stream gets memory of its own again.
    swap_halves(&library, early.view_mut())?;
    let regained = pool.stats().used_bytes - before;
    assert_eq!(regained, if graph.is_plain() { 0 } else { 2048 });
    assert_eq!(other.download(&early)?, halves(1, 2));
    assert_eq!(other.download(&late)?, halves(4, 3));
    Ok(())
}

#[test]
fn a_handle_is_made_once_per_stream_and_dropped_by_a_trim() {
    alone(|| {
        let (drops, made) = (Drops::default(), Arc::new(AtomicUsize::new(0)));
        let streams = [stream(), stream()];
        let refused = |_| Err::<(usize, Token), _>(Error::new(ErrorKind::Driver, "refused"));
        let failure = visit(&streams[0], move |context| {
            context.handle(refused).map(drop)
        });
        assert_eq!(kind(failure), ErrorKind::Driver);
        for stream in streams.iter().cycle().take(6) {
            let (drops, made) = (drops.clone(), Arc::clone(&made));
            visit(stream, move |context| {
                let native = context.native_stream() as usize;
                let handle = context.handle(|stream| {
                    made.fetch_add(1, SeqCst);
                    Ok((stream as usize, drops.token()))
                })?;
                assert_eq!(handle.0, native);
                Ok(())
            })?;
        }
        device().trim()?;
        assert_eq!((made.load(SeqCst), drops.count()), (2, 0));
        drop(streams);
        device().synchronize()?;
        device().trim()?;
        assert_eq!(drops.count(), 2);
        Ok(())
    });
}

#[test]
fn a_closure_that_fails_or_panics_leaves_the_device_usable() -> Result<()> {
    let stream = stream();
    let fail = |_: &mut Context<'_>| Err(Error::new(ErrorKind::Io, "on purpose"));
    let panic = |context: &mut Context<'_>| {
        context.scratch(1)?;
        std::panic::resume_unwind(Box::new("on purpose"))
    };
    let panics = |call: &dyn Fn() -> Result<()>| {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(call)).is_err()
    };
    // A GPU runs the closure when it builds the graph, and the CPU when it replays it.
    let failing = Graph::capture(&stream, |s| visit(&s.fork()?, fail));
    assert_eq!(
        kind(failing.and_then(|graph| stream.replay(&graph))),
        ErrorKind::Io
    );
    assert!(panics(
        &|| stream.replay(&Graph::capture(&stream, |s| visit(s, panic))?)
    ));
    assert_eq!(kind(visit(&stream, fail)), ErrorKind::Io);
    assert!(panics(&|| visit(&stream, panic)));

    let mut data = stream.upload(&[1, 2])?;
    stream.replay(&Graph::capture(&stream, |s| {
        swap_halves(s, data.view_mut())
    })?)?;
    assert_eq!(stream.download(&data)?, [2, 1]);
    Ok(())
}

#[test]
fn a_tracked_value_is_dropped_only_after_its_work() {
    alone(|| {
        let [stream] = warm_streams()?;
        let drops = Drops::default();
        let mut plan = Tracked::new(&device(), drops.token());
        let stall = Stall::new(&stream)?;
        // SAFETY: the work touches nothing.
        unsafe { stream.enqueue(&[plan.access_mut()], |context| context.run_on_host(|| ())) }?;
        drop(plan);
        // This destroys whatever is finished, and has no memory to free.
        Pool::new(&device()).trim()?;
        assert_eq!(drops.count(), 0);
        stall.release();
        device().synchronize()?;
        assert_eq!(drops.count(), 1);
        Ok(())
    });
}

#[test]
fn dropped_objects_do_not_pile_up_in_a_program_that_never_synchronises() {
    alone(|| {
        let stream = stream();
        let memory = stream.zeros::<u32>(1)?;
        let (plans, owners) = (Drops::default(), Drops::default());
        for _ in 0..100 {
            let plan = Tracked::new(&device(), plans.token());
            // SAFETY: there is no work.
            unsafe { stream.enqueue(&[plan.access()], |_| Ok(())) }?;
            stream.download(&memory)?;
        }
        assert!(plans.count() >= 80, "{} were dropped", plans.count());
        for _ in 0..100 {
            let start = memory.device_ptr().get();
            // SAFETY: `memory` is initialised, lives on, and is only read.
            stream.download(&unsafe {
                DeviceBuffer::from_raw(&device(), start, 1, owners.token())
            }?)?;
        }
        assert!(owners.count() >= 80, "{} were dropped", owners.count());
        Ok(())
    });
}

#[test]
fn imported_memory_works_and_its_owner_is_dropped_after_the_work() -> Result<()> {
    let (stream, pool) = pooled_stream();
    let (drops, memory) = (Drops::default(), stream.upload(&[1u32, 2, 3, 4])?);
    let start = memory.slice(1..)?.device_ptr().get();
    stream.synchronize()?;
    // SAFETY: the three elements are initialised and idle, and their buffer is the owner.
    let mut imported =
        unsafe { DeviceBuffer::from_raw(&device(), start, 3, (memory, drops.token())) }?;
    assert_eq!(imported.device_ptr().get(), start);
    add(&stream, &mut imported, 10)?;
    assert_eq!(stream.download(&imported)?, [12, 13, 14]);

    let (sender, receiver) = channel();
    let seen = drops.clone();
    delay(&stream, 10_000)?;
    stream.callback(move |_| sender.send(seen.count()).unwrap())?;
    add(&stream, &mut imported, 10)?;
    drop(imported);
    pool.trim()?;
    device().synchronize()?;
    assert_eq!(receiver.try_recv(), Ok(0));
    assert_eq!((drops.count(), pool.stats().used_bytes), (1, 0));
    Ok(())
}

#[test]
fn an_impossible_pointer_is_not_imported() -> Result<()> {
    // SAFETY: each of these is refused, or has no elements.
    let import = |address: usize, len| unsafe {
        DeviceBuffer::from_raw(&device(), address as *mut u32, len, ())
    };
    for (address, len) in [(0, 1), (4098, 1), (usize::MAX - 3, 2)] {
        assert_eq!(kind(import(address, len)), ErrorKind::InvalidArgument);
    }
    assert!(stream().download(&import(0, 0)?)?.is_empty());
    Ok(())
}

#[test]
fn per_device_values_are_kept_apart_and_errors_are_not_kept() -> Result<()> {
    let cache = PerDevice::<u8, &str>::new();
    let failure = cache.get_or_make(&device(), 0, || Err(Error::new(ErrorKind::Io, "once")));
    assert_eq!(kind(failure), ErrorKind::Io);
    assert_eq!(cache.get_or_make(&device(), 0, || Ok("ours"))?, "ours");
    assert_eq!(cache.get_or_make(&device(), 0, || Ok("again"))?, "ours");
    assert_eq!(cache.get_or_make(&device(), 1, || Ok("key"))?, "key");
    assert_eq!(
        cache.get_or_make(&other_device(), 0, || Ok("theirs"))?,
        "theirs"
    );
    Ok(())
}

#[test]
fn each_call_reaches_its_device_whatever_ran_in_between() -> Result<()> {
    let other = other_device().stream()?;
    // CUDA is left with no context, and HIP on its next GPU if it has several.
    let switched = || {
        other.zeros::<u8>(1).unwrap();
        // SAFETY: both calls only change this thread's current device.
        unsafe {
            match device().backend() {
                Backend::Cuda => {
                    let status = cuda::load().unwrap().cuCtxSetCurrent(std::ptr::null_mut());
                    assert_eq!(status.unwrap(), cuda::CUresult::CUDA_SUCCESS);
                }
                Backend::Hip => {
                    let (api, mut count) = (hip::load().unwrap(), 0);
                    api.hipGetDeviceCount(&mut count).unwrap();
                    let status = api.hipSetDevice((device().ordinal() as i32 + 1) % count);
                    assert_eq!(status.unwrap(), hip::hipError_t::hipSuccess);
                }
                _ => {}
            }
        }
    };
    macro_rules! switched {
        ($call:expr) => {{
            switched();
            $call
        }};
    }
    let (stream, pool) = switched!(pooled_stream());
    let mut data = switched!(stream.upload(&[1, 2]))?;
    let module = switched!(load());
    let kernel = switched!(module.kernel("add"))?;
    let counter = switched!(module.global::<u32>("counter"))?;
    assert!(switched!(kernel.occupancy(64, 0))? >= 1);
    switched!(crate::common::kernels::apply(
        &stream, &kernel, &mut data, 10
    ))?;
    let graph = switched!(Graph::capture(&stream, |s| swap_halves(s, data.view_mut())))?;
    switched!(stream.replay(&graph))?;
    let event = switched!(stream.record())?;
    switched!(event.synchronize())?;
    assert!(switched!(device().free_memory())? > 0);
    assert_eq!(switched!(stream.download(&data))?, [12, 11]);
    assert_eq!(switched!(stream.download(&counter))?, [5]);
    switched!(drop((data, graph, kernel, counter, module, stream)));
    switched!(device().synchronize())?;
    switched!(pool.trim())?;
    assert_eq!(pool.stats().used_bytes + pool.stats().cached_bytes, 0);
    Ok(())
}
