//! What the checks and the watchdog cost: times all-reduces beside the library's own blocking calls.
//!
//! Start it alone or under a launcher, on GPUs.

use std::ptr::null_mut;
use std::time::Instant;

use amdrt::{Backend, DeviceBuffer, Error, ErrorKind, Result, Stream, bytemuck};
use amdrt_ccl::{Communicator, Op};

const CALLS: u32 = 50;
const ROUNDS: usize = 7;

/// Queues an all-reduce of a buffer in place.
type Reduce<'a> = Box<dyn FnMut(&mut DeviceBuffer<f32>) -> Result<()> + 'a>;

fn check(status: u32) -> Result<()> {
    match status {
        0 => Ok(()),
        _ => Err(Error::new(
            ErrorKind::Driver,
            format!("the library returned {status}"),
        )),
    }
}

/// Makes a plain communicator of the same ranks, which lasts as long as the process.
macro_rules! plain {
    ($raw:ident::$module:ident, $group:expr, $stream:expr) => {{
        use $raw::$module::{self, ncclComm_t, ncclDataType_t, ncclRedOp_t, ncclUniqueId};
        let api: &'static $module::Api = $module::load()?;
        let (mut id, mut comm): (ncclUniqueId, ncclComm_t) = (ncclUniqueId::default(), null_mut());
        if $group.rank() == 0 {
            // SAFETY: the pointer is to a local.
            check(unsafe { api.ncclGetUniqueId(&mut id) }?.0)?;
        }
        let mut shared: DeviceBuffer<u8> = $stream.upload(bytemuck::cast_slice(&id.internal))?;
        $group.broadcast($stream, &mut shared, 0)?;
        $stream.copy_to_host(&shared, bytemuck::cast_slice_mut(&mut id.internal))?;
        let (rank, size): (i32, i32) = ($group.rank() as i32, $group.size() as i32);
        // SAFETY: the pointer is to a local, and the copy has left the device current.
        check(unsafe { api.ncclCommInitRank(&mut comm, size, id, rank) }?.0)?;
        let comm: usize = comm as usize;
        Box::new(move |data: &mut DeviceBuffer<f32>| {
            let (start, len) = (data.view().device_ptr(), data.len());
            // SAFETY: the work touches only the declared buffer, and every rank passes its length.
            unsafe {
                $stream.enqueue(&[data.view_mut().access_mut()], move |context| {
                    let (data, queue) = (start.get().cast(), context.native_stream().cast());
                    let (float, sum) = (ncclDataType_t::ncclFloat32, ncclRedOp_t::ncclSum);
                    check(
                        api.ncclAllReduce(data, data, len, float, sum, comm as ncclComm_t, queue)?
                            .0,
                    )
                })
            }
        })
    }};
}

/// The median microseconds for each call: until it has returned, and until its work has finished.
fn time(
    stream: &Stream,
    data: &mut DeviceBuffer<f32>,
    reduce: &mut Reduce<'_>,
) -> Result<[f64; 2]> {
    let mut rounds: [Vec<f64>; 2] = Default::default();
    for _ in 0..ROUNDS {
        let start: Instant = Instant::now();
        let each = || (start.elapsed() / CALLS).as_secs_f64() * 1e6;
        (0..CALLS).try_for_each(|_| reduce(data))?;
        rounds[0].push(each());
        stream.synchronize()?;
        rounds[1].push(each());
    }
    Ok(rounds.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1))
}

fn main() -> Result<()> {
    let mut group: Communicator = Communicator::from_env()?;
    let (rank, size): (usize, usize) = (group.rank(), group.size());
    let stream: &Stream = &group.device().stream()?;
    let mut plain: Reduce<'_> = match group.device().backend() {
        Backend::Hip => plain!(amdrt_hip_sys::rccl, group, stream),
        Backend::Cuda => plain!(amdrt_cuda_sys::nccl, group, stream),
        _ => return Err(Error::new(ErrorKind::Unsupported, "this needs a GPU")),
    };
    let mut ours: Reduce<'_> = Box::new(|data| group.all_reduce_in_place(stream, data, Op::Sum));
    for len in [256, 1 << 18] {
        let mut data: DeviceBuffer<f32> = stream.zeros(len)?;
        for (name, reduce) in [("library", &mut plain), ("amdrt-ccl", &mut ours)] {
            let [queued, finished]: [f64; 2] = time(stream, &mut data, reduce)?;
            if rank == 0 {
                let bytes: usize = 4 * len;
                println!(
                    "world size {size}, {bytes:7} bytes, {name:9}: queued in {queued:6.1} us, finished in {finished:7.1} us"
                );
            }
        }
    }
    Ok(())
}
