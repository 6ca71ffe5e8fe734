//! Launching a function, with its arguments in an array or in one buffer.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr::{null_mut, without_provenance_mut};

use amdrt_hip_sys::hip_full::{dim3, hipFunction_t};

use super::{Bound, function};
use crate::runtime::bodies::{LaunchAttribute, check_cooperative, check_extent, is_cooperative};
use crate::status::{Result, Status, get, require};
use crate::stream::Stream;

const LAUNCH_FAILED: Status = Status(719);

/// The seven numbers that each of the Driver's ways to launch has in this order.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Shape {
    pub grid: dim3,
    pub block: dim3,
    pub shared: c_uint,
}

impl Shape {
    #[inline(always)]
    fn new([x, y, z]: [c_uint; 3], block: [c_uint; 3], shared: c_uint) -> Self {
        let grid: dim3 = dim3 { x, y, z };
        let [x, y, z] = block;
        Self {
            grid,
            block: dim3 { x, y, z },
            shared,
        }
    }

    #[inline(always)]
    pub fn check(self) -> Result {
        check_extent(self.grid, self.block)
    }
}

/// `CUlaunchConfig`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Config {
    shape: Shape,
    stream: Stream,
    attributes: *const LaunchAttribute,
    count: c_uint,
}

/// A launch's `extra` list, if it has one, in the only order and with the ending that HIP takes.
#[derive(Default)]
pub struct Buffer(Option<[*mut c_void; 5]>);

impl Buffer {
    const POINTER: usize = 1;
    const SIZE: usize = 2;
    /// CUDA ends the list with 0. A graph's node gives its list back with this.
    const HIP_END: usize = 3;
    /// The most settings that are read.
    const LONGEST: usize = 16;

    /// # Safety
    ///
    /// `extra` is null or a list of keys and values with its ending.
    #[inline(always)]
    pub unsafe fn read(arguments: *mut *mut c_void, extra: *mut *mut c_void) -> Result<Self> {
        if extra.is_null() {
            return Ok(Self(None));
        }
        let (mut pointer, mut size): (*mut c_void, *mut c_void) = (null_mut(), null_mut());
        for index in 0..=Self::LONGEST {
            // SAFETY: the list goes on until its ending, and every other key has a value.
            let entry = |offset: usize| unsafe { extra.add(2 * index + offset).read() };
            match entry(0).addr() {
                Self::POINTER => pointer = entry(1),
                Self::SIZE => size = entry(1),
                0 | Self::HIP_END if pointer.is_null() && size.is_null() => return Ok(Self(None)),
                0 | Self::HIP_END => {
                    require(arguments.is_null() && !pointer.is_null() && !size.is_null())?;
                    let key: fn(usize) -> *mut c_void = without_provenance_mut;
                    let end: *mut c_void = key(Self::HIP_END);
                    return Ok(Self(Some([
                        key(Self::POINTER),
                        pointer,
                        key(Self::SIZE),
                        size,
                        end,
                    ])));
                }
                _ => break,
            }
        }
        Err(Status::INVALID_VALUE)
    }

    #[inline(always)]
    pub fn hip(&mut self) -> *mut *mut c_void {
        self.0.as_mut().map_or(null_mut(), |list| list.as_mut_ptr())
    }
}

/// # Safety
///
/// The function is safe to run with these arguments, and it and the stream are live.
#[inline(always)]
unsafe fn launch(
    function: hipFunction_t,
    shape: Shape,
    stream: Stream,
    (arguments, extra): (*mut *mut c_void, *mut *mut c_void),
    together: bool,
) -> Result {
    shape.check()?;
    if together {
        check_cooperative()?;
    }
    let Shape {
        grid: g,
        block: b,
        shared,
    } = shape;
    // SAFETY: the caller's promise.
    let outcome: Result = unsafe {
        let mut buffer: Buffer = Buffer::read(arguments, extra)?;
        match together {
            false => hip!(hipModuleLaunchKernel(
                function,
                g.x,
                g.y,
                g.z,
                b.x,
                b.y,
                b.z,
                shared,
                stream.hip(),
                arguments,
                buffer.hip()
            )),
            true if buffer.0.is_some() => Err(Status::unsupported(
                "a cooperative launch with an argument buffer",
            )),
            true => hip!(hipModuleLaunchCooperativeKernel(
                function,
                g.x,
                g.y,
                g.z,
                b.x,
                b.y,
                b.z,
                shared,
                stream.hip(),
                arguments
            )),
        }
    };
    // SAFETY: the function is live.
    outcome.map_err(|status| unsafe { refusal(status, function, b) })
}

/// HIP reports a block beyond a kernel's bounds as it does a kernel that crashed.
///
/// # Safety
///
/// `function` is null or live.
#[cold]
unsafe fn refusal(status: Status, function: hipFunction_t, block: dim3) -> Status {
    let threads: u32 = block.x.saturating_mul(block.y).saturating_mul(block.z);
    let is_exceeded = |most: c_int| i64::from(threads) > i64::from(most);
    // SAFETY: the caller's promise.
    let most: Result<c_int> = unsafe { function::max_threads(function) };
    match status == LAUNCH_FAILED && most.is_ok_and(is_exceeded) {
        true => Status::INVALID_VALUE,
        false => status,
    }
}

driver! { Bound;
    fn cuLaunchKernel(
        function: hipFunction_t, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint,
        shared: c_uint, stream: Stream, arguments: *mut *mut c_void, extra: *mut *mut c_void,
    ) per_thread(stream) {
        launch(function, Shape::new([gx, gy, gz], [bx, by, bz], shared), stream, (arguments, extra), false)
    }

    fn cuLaunchCooperativeKernel(
        function: hipFunction_t, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint,
        shared: c_uint, stream: Stream, arguments: *mut *mut c_void,
    ) per_thread(stream) {
        launch(function, Shape::new([gx, gy, gz], [bx, by, bz], shared), stream, (arguments, null_mut()), true)
    }

    fn cuLaunchKernelEx(
        config: *const Config, function: hipFunction_t, arguments: *mut *mut c_void, extra: *mut *mut c_void,
    ) {
        let Config { shape, stream, attributes, count } = get(config)?;
        launch(function, shape, stream, (arguments, extra), is_cooperative(attributes, count)?)
    }

    fn cuLaunchKernelEx_ptsz(
        config: *const Config, function: hipFunction_t, arguments: *mut *mut c_void, extra: *mut *mut c_void,
    ) {
        let config: Config = get(config)?;
        let config: Config = Config { stream: config.stream.or_per_thread(), ..config };
        cuLaunchKernelEx::body(&config, function, arguments, extra)
    }
}
