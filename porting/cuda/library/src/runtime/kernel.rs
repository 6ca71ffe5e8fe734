//! Launching kernels and asking about them. A kernel is the address of its stub on the host.

use std::ffi::{c_int, c_uint, c_void};

use amdrt_hip_sys::hip_full::{
    dim3, hipFuncAttribute, hipFuncAttributes, hipFuncCache_t, hipFunction_t,
};

use super::Runtime;
use super::properties::attribute;
use crate::scope::current_device;
use crate::status::{Result, Status, explain, get, put, require};
use crate::stream::Stream;

/// `cudaDevAttrCooperativeLaunch`.
const COOPERATIVE_LAUNCH: c_uint = 95;

/// `cudaFuncAttributes`.
#[repr(C)]
pub struct Attributes {
    shared: usize,
    constant: usize,
    local: usize,
    max_threads: c_int,
    registers: c_int,
    ptx_version: c_int,
    binary_version: c_int,
    cache_mode: c_int,
    max_dynamic_shared: c_int,
    carveout: c_int,
    clusters_and_reserved: [c_int; 22],
}

/// `cudaLaunchConfig_t`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Config {
    grid: dim3,
    block: dim3,
    shared: usize,
    stream: Stream,
    attributes: *const LaunchAttribute,
    count: c_uint,
}

/// `cudaLaunchAttribute`.
#[repr(C, align(8))]
#[derive(Clone, Copy)]
pub struct LaunchAttribute {
    id: c_uint,
    padding: c_uint,
    value: [c_uint; 16],
}

/// Refuses a launch that HIP would cut short, since it counts each axis's threads in 32 bits.
#[inline(always)]
pub fn check_extent(grid: dim3, block: dim3) -> Result {
    let threads = |blocks: u32, each: u32| u64::from(blocks) * u64::from(each);
    if (threads(grid.x, block.x) | threads(grid.y, block.y) | threads(grid.z, block.z)) >> 32 != 0 {
        explain("a launch on an AMD GPU must have fewer than 2^32 threads along each axis");
        return Err(Status::INVALID_VALUE);
    }
    Ok(())
}

/// # Safety
///
/// `arguments` are the kernel's, which is safe to run with them, and the stream is live.
#[inline(always)]
unsafe fn launch(
    kernel: *const c_void,
    config: Config,
    arguments: *mut *mut c_void,
    together: bool,
) -> Result {
    let Config {
        grid,
        block,
        shared,
        stream,
        ..
    } = config;
    check_extent(grid, block)?;
    if together {
        check_cooperative()?;
    }
    let bytes: c_uint = c_uint::try_from(shared).map_err(|_| Status::INVALID_VALUE)?;
    // SAFETY: the caller's promise.
    unsafe {
        match together {
            false => hip!(hipLaunchKernel(
                kernel,
                grid,
                block,
                arguments,
                shared,
                stream.hip()
            )),
            true => hip!(hipLaunchCooperativeKernel(
                kernel,
                grid,
                block,
                arguments,
                bytes,
                stream.hip()
            )),
        }
    }
}

/// Fails unless the current device has cooperative launches.
pub fn check_cooperative() -> Result {
    if attribute(COOPERATIVE_LAUNCH, current_device()?)? == 0 {
        explain("ROCm has no cooperative launch on this device");
        return Err(Status::NOT_SUPPORTED);
    }
    Ok(())
}

/// Checks a launch's attributes, and tells whether they ask for a cooperative one.
///
/// # Safety
///
/// `attributes` has `count` entries.
pub unsafe fn is_cooperative(attributes: *const LaunchAttribute, count: c_uint) -> Result<bool> {
    let mut together: bool = false;
    for index in 0..count as usize {
        // SAFETY: the index is within the caller's list.
        let LaunchAttribute { id, value, .. } = unsafe { get(attributes.wrapping_add(index)) }?;
        match id {
            2 => together = value[0] != 0,
            4 | 11 if value[..3].iter().any(|&blocks| blocks > 1) => {
                return Err(Status::unsupported("a launch with thread block clusters"));
            }
            7 | 12 | 13 => {
                return Err(Status::unsupported(
                    "a launch with an event or a device-updatable node",
                ));
            }
            // Hints on caches, priority and overlap, which cannot change a result.
            0..=16 => {}
            _ => return Err(Status::INVALID_VALUE),
        }
    }
    Ok(together)
}

/// # Safety
///
/// As for [`launch`], and the configuration's attributes are readable.
unsafe fn launch_with_attributes(
    config: Config,
    kernel: *const c_void,
    arguments: *mut *mut c_void,
) -> Result {
    // SAFETY: the caller's promise.
    let together: bool = unsafe { is_cooperative(config.attributes, config.count) }?;
    // SAFETY: the caller's promise.
    unsafe { launch(kernel, config, arguments, together) }
}

#[inline(always)]
fn plain(grid: dim3, block: dim3, shared: usize, stream: Stream) -> Config {
    Config {
        grid,
        block,
        shared,
        stream,
        attributes: std::ptr::null(),
        count: 0,
    }
}

export! { Runtime;
    fn cudaLaunchKernel(
        kernel: *const c_void, grid: dim3, block: dim3, arguments: *mut *mut c_void, shared: usize,
        stream: Stream,
    ) per_thread(stream) {
        launch(kernel, plain(grid, block, shared, stream), arguments, false)
    }

    fn cudaLaunchCooperativeKernel(
        kernel: *const c_void, grid: dim3, block: dim3, arguments: *mut *mut c_void, shared: usize,
        stream: Stream,
    ) per_thread(stream) {
        launch(kernel, plain(grid, block, shared, stream), arguments, true)
    }

    fn cudaLaunchKernelExC(config: *const Config, kernel: *const c_void, arguments: *mut *mut c_void) {
        launch_with_attributes(get(config)?, kernel, arguments)
    }

    fn cudaLaunchKernelExC_ptsz(config: *const Config, kernel: *const c_void, arguments: *mut *mut c_void) {
        let config: Config = get(config)?;
        launch_with_attributes(Config { stream: config.stream.or_per_thread(), ..config }, kernel, arguments)
    }

    fn cudaFuncGetAttributes(target: *mut Attributes, kernel: *const c_void) {
        let mut hip: hipFuncAttributes = hipFuncAttributes::default();
        hip!(hipFuncGetAttributes(&mut hip, kernel))?;
        put(target, Attributes {
            shared: hip.sharedSizeBytes,
            constant: hip.constSizeBytes,
            local: hip.localSizeBytes,
            max_threads: hip.maxThreadsPerBlock,
            registers: hip.numRegs,
            ptx_version: hip.ptxVersion,
            binary_version: hip.binaryVersion,
            cache_mode: hip.cacheModeCA,
            max_dynamic_shared: hip.maxDynamicSharedSizeBytes,
            carveout: hip.preferredShmemCarveout,
            clusters_and_reserved: [0; 22],
        })
    }

    fn cudaFuncSetAttribute(kernel: *const c_void, which: hipFuncAttribute, value: c_int) {
        match which.0 {
            8 | 9 => hip!(hipFuncSetAttribute(kernel, which, value)),
            10..=15 => Err(Status::unsupported("a kernel attribute for thread block clusters")),
            _ => Err(Status::INVALID_VALUE),
        }
    }

    fn cudaFuncSetCacheConfig(kernel: *const c_void, config: hipFuncCache_t) {
        hip!(hipFuncSetCacheConfig(kernel, config))
    }

    fn cudaGetFuncBySymbol(function: *mut hipFunction_t, kernel: *const c_void) {
        hip!(hipGetFuncBySymbol(function, kernel))
    }

    fn cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: *mut c_int, kernel: *const c_void, threads: c_int, shared: usize,
    ) {
        hip!(hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared))
    }

    fn cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks: *mut c_int, kernel: *const c_void, threads: c_int, shared: usize, flags: c_uint,
    ) {
        // The one flag concerns a cache that AMD's occupancy does not depend on.
        require(flags <= 1)?;
        hip!(hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared))
    }
}
