//! Kernels and their launches.

pub(crate) mod argument;

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;

use amdrt::{Dynamic, Kernel, LaunchConfig, Stream};

use crate::guard::call;
use crate::handle::{self, Object};
use crate::module::amdrt_module;
use crate::parameters::{give, text};
use crate::status::{Result, amdrt_status, invalid};
use crate::stream::{self, amdrt_stream};
use argument::{amdrt_arg, with_arguments};

pub struct amdrt_kernel_t(pub(crate) Kernel<Dynamic>);

/// A `__global__` function of a module.
pub type amdrt_kernel = *mut amdrt_kernel_t;

impl Object for amdrt_kernel_t {
    const KIND: &'static str = "kernel";
}

/// The shape of a launch. An axis that is not used has the size 1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct amdrt_launch_config {
    /// Blocks along x, y and z. A launch with no blocks does nothing, but {n, 0, 0}, which is what
    /// C makes of {n}, is an error.
    pub grid: [u32; 3],
    /// Each block's threads along x, y and z.
    pub block: [u32; 3],
    /// Each block's `extern __shared__` memory.
    pub shared_bytes: usize,
}

impl amdrt_launch_config {
    pub(crate) fn checked(self) -> Result<LaunchConfig> {
        // C makes this of `.grid = {n}`, and it would do nothing without a word.
        if let [n @ 1..=u32::MAX, 0, 0] = self.grid {
            return Err(invalid(format!(
                "the grid is {{{n}, 0, 0}}, but an axis that is not used has the size 1"
            )));
        }
        Ok(LaunchConfig::new(self.grid, self.block).shared_bytes(self.shared_bytes))
    }
}

/// What a kernel needs and allows.
#[repr(C)]
#[derive(Default)]
pub struct amdrt_kernel_info {
    /// The shared memory that the kernel declares. The CPU reports 0.
    pub static_shared_bytes: usize,
    /// The most threads in a block, given the kernel's registers and launch bounds.
    pub max_block_threads: u32,
    /// Zeros.
    pub reserved: [u64; 8],
}

/// Looks up a kernel by its name in the source, or by its symbol.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_kernel_open(
    module: amdrt_module,
    name: *const c_char,
    out: Option<&mut MaybeUninit<amdrt_kernel>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            // SAFETY: the header asks for a string.
            let name: &str = unsafe { text("name", name) }?;
            Ok(amdrt_kernel_t(handle::get(module)?.0.kernel(name)?))
        })
    })
}

/// Destroys the handle.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_kernel_destroy(kernel: amdrt_kernel) -> amdrt_status {
    call(|| handle::destroy(kernel))
}

/// Describes the kernel.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_kernel_get_info(
    kernel: amdrt_kernel,
    out: Option<&mut MaybeUninit<amdrt_kernel_info>>,
) -> amdrt_status {
    call(|| {
        give(out, || {
            let kernel: Arc<amdrt_kernel_t> = handle::get(kernel)?;
            Ok(amdrt_kernel_info {
                static_shared_bytes: kernel.0.static_shared_bytes(),
                max_block_threads: kernel.0.max_block_threads(),
                reserved: [0; 8],
            })
        })
    })
}

/// Enough blocks of `block_threads` threads for each of `items` to have a thread of its own.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_launch_config_linear(
    items: usize,
    block_threads: u32,
) -> amdrt_launch_config {
    let blocks: usize = items.div_ceil(block_threads.max(1) as usize);
    // No launch takes the greatest grid with blocks of two threads, or an empty block.
    let (grid, block): (u32, u32) = u32::try_from(blocks)
        .map_or((u32::MAX, block_threads.max(2)), |grid| {
            (grid, block_threads)
        });
    amdrt_launch_config {
        grid: [grid, 1, 1],
        block: [block, 1, 1],
        shared_bytes: 0,
    }
}

/// Queues a kernel, after checking `args` against its parameters. The kernel must stay within the
/// ranges that it is given, write only those passed as AMDRT_ARG_OUT, and have no data races.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_launch(
    stream: amdrt_stream,
    kernel: amdrt_kernel,
    config: amdrt_launch_config,
    args: *const amdrt_arg,
    count: usize,
) -> amdrt_status {
    call(|| {
        let stream: Stream = stream::get(stream)?;
        let kernel: Arc<amdrt_kernel_t> = handle::get(kernel)?;
        let config: LaunchConfig = config.checked()?;
        // SAFETY: the header asks for that many arguments, and passes the launch's conditions on.
        unsafe {
            with_arguments(args, count, |arguments| {
                stream.launch(&kernel.0, config, arguments)
            })
        }
    })
}
