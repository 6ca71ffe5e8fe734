//! Fourier transforms.

use std::mem::MaybeUninit;
use std::sync::{Arc, RwLock};

use ::amdrt_fft::{Fft, Norm, RealFft, Transform};
use amdrt::{Device, Stream};

use crate::borrow::{Claims, Loans, Ticket};
use crate::buffer::amdrt_buffer;
use crate::device::{self, amdrt_device};
use crate::dtype::{self, AMDRT_COMPLEX_F32, AMDRT_COMPLEX_F64, AMDRT_F32, AMDRT_F64, amdrt_dtype};
use crate::guard::call;
use crate::handle::{self, Object, exclusive};
use crate::parameters::{check_reserved, choose, give, slice};
use crate::status::{Result, amdrt_status, invalid};
use crate::stream::{self, amdrt_stream};

pub struct amdrt_fft_t {
    plan: RwLock<Plan>,
    signal_bytes: usize,
    spectrum_bytes: usize,
}

/// A reusable plan for Fourier transforms, with the layout, signs and scaling of numpy.fft.
pub type amdrt_fft = *mut amdrt_fft_t;

impl Object for amdrt_fft_t {
    const KIND: &'static str = "fft";
}

/// The inverse transform is divided by n, the product of the lengths.
pub const AMDRT_FFT_SCALE_INVERSE: u32 = 0;
/// Both directions are divided by the square root of n.
pub const AMDRT_FFT_SCALE_ORTHO: u32 = 1;
/// The forward transform is divided by n.
pub const AMDRT_FFT_SCALE_FORWARD: u32 = 2;
/// Neither direction is scaled, as in rocFFT and FFTW.
pub const AMDRT_FFT_SCALE_NONE: u32 = 3;

const SCALES: [(u32, Norm); 4] = [
    (AMDRT_FFT_SCALE_INVERSE, Norm::Backward),
    (AMDRT_FFT_SCALE_ORTHO, Norm::Ortho),
    (AMDRT_FFT_SCALE_FORWARD, Norm::Forward),
    (AMDRT_FFT_SCALE_NONE, Norm::Unscaled),
];

/// The options of amdrt_fft_create. Strides and distances count each side's own elements. For
/// each side, leave them all 0, which means no gaps, or set every axis's stride and the distance.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct amdrt_fft_options {
    /// An AMDRT_FFT_SCALE_* constant.
    pub scale: u32,
    /// The step along each axis of a signal.
    pub signal_strides: [usize; 3],
    /// The step from one signal of the batch to the next. A batch of one needs none.
    pub signal_distance: usize,
    /// As signal_strides, for a spectrum.
    pub spectrum_strides: [usize; 3],
    /// As signal_distance, for spectra.
    pub spectrum_distance: usize,
    /// Zeros.
    pub reserved: [u64; 4],
}

impl amdrt_fft_options {
    /// `shape` has at most three axes.
    fn transform(&self, shape: &[usize], batch: usize) -> Result<Transform> {
        check_reserved(&self.reserved)?;
        let norm: Norm = choose("scale", self.scale, &SCALES)?;
        let mut transform: Transform = Transform::new(shape).batch(batch).norm(norm);
        let given = |side: &str, strides: &[usize], distance: usize| {
            if distance == 0 && strides.iter().all(|&stride| stride == 0) {
                return Ok(false);
            }
            // A step that was left out would read the same elements again and again.
            match strides.contains(&0) || (distance == 0 && batch > 1) {
                true => Err(invalid(format!(
                    "set each of `{side}_strides` and `{side}_distance`, or none: they are \
                     {strides:?} and {distance}"
                ))),
                false => Ok(true),
            }
        };
        let strides: &[usize] = &self.signal_strides[..shape.len()];
        if given("signal", strides, self.signal_distance)? {
            transform = transform.signal_strides(strides, self.signal_distance);
        }
        let strides: &[usize] = &self.spectrum_strides[..shape.len()];
        if given("spectrum", strides, self.spectrum_distance)? {
            transform = transform.spectrum_strides(strides, self.spectrum_distance);
        }
        Ok(transform)
    }
}

enum Plan {
    Real32(RealFft<f32>),
    Real64(RealFft<f64>),
    Complex32(Fft<f32>),
    Complex64(Fft<f64>),
}

/// The plans have the same methods, but no trait.
macro_rules! any_plan {
    ($of:expr, $plan:ident => $body:expr) => {
        match $of {
            Plan::Real32($plan) => $body,
            Plan::Real64($plan) => $body,
            Plan::Complex32($plan) => $body,
            Plan::Complex64($plan) => $body,
        }
    };
}

#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Inverse,
}

impl Plan {
    /// With no input, it works in place.
    fn run(
        &mut self,
        stream: &Stream,
        direction: Direction,
        (from, to): (Option<Ticket>, Ticket),
        loans: &mut Loans<'_>,
    ) -> Result<()> {
        Ok(any_plan!(self, plan => match (direction, from) {
            (Direction::Forward, None) => plan.forward_in_place(stream, loans.view_mut(to)?),
            (Direction::Inverse, None) => plan.inverse_in_place(stream, loans.view_mut(to)?),
            (Direction::Forward, Some(from)) => {
                plan.forward(stream, loans.view(from)?, loans.view_mut(to)?)
            }
            (Direction::Inverse, Some(from)) => {
                plan.inverse(stream, loans.view(from)?, loans.view_mut(to)?)
            }
        })?)
    }
}

impl amdrt_fft_t {
    fn new(device: &Device, dtype: amdrt_dtype, transform: &Transform) -> Result<Self> {
        let size: usize = dtype::size("dtype", dtype)?;
        let (plan, bin): (Plan, usize) = match dtype {
            AMDRT_F32 => (Plan::Real32(RealFft::new(device, transform)?), 2 * size),
            AMDRT_F64 => (Plan::Real64(RealFft::new(device, transform)?), 2 * size),
            AMDRT_COMPLEX_F32 => (Plan::Complex32(Fft::new(device, transform)?), size),
            AMDRT_COMPLEX_F64 => (Plan::Complex64(Fft::new(device, transform)?), size),
            _ => {
                return Err(invalid(format!(
                    "a signal cannot be {}",
                    dtype::name(dtype)
                )));
            }
        };
        Ok(Self {
            signal_bytes: any_plan!(&plan, plan => plan.signal_len()) * size,
            spectrum_bytes: any_plan!(&plan, plan => plan.spectrum_len()) * bin,
            plan: RwLock::new(plan),
        })
    }
}

/// Each side is a buffer and an offset.
fn transform(
    stream: amdrt_stream,
    fft: amdrt_fft,
    direction: Direction,
    signal: (amdrt_buffer, usize),
    spectrum: (amdrt_buffer, usize),
) -> Result<()> {
    let stream: Stream = stream::get(stream)?;
    let fft: Arc<amdrt_fft_t> = handle::get(fft)?;
    let mut claims: Claims = Claims::default();
    let tickets: (Option<Ticket>, Ticket) = match direction {
        _ if signal == spectrum => (
            None,
            claims.write("spectrum", spectrum.0, spectrum.1, fft.spectrum_bytes)?,
        ),
        Direction::Forward => (
            Some(claims.read("signal", signal.0, signal.1, fft.signal_bytes)?),
            claims.write("spectrum", spectrum.0, spectrum.1, fft.spectrum_bytes)?,
        ),
        Direction::Inverse => (
            Some(claims.read("spectrum", spectrum.0, spectrum.1, fft.spectrum_bytes)?),
            claims.write("signal", signal.0, signal.1, fft.signal_bytes)?,
        ),
    };
    let plan: &mut Plan = &mut exclusive(&fft.plan);
    claims.borrow(|loans| plan.run(&stream, direction, tickets, loans))
}

/// Plans `batch` transforms of signals with 1 to 3 axes, each shorter than 2^31. `dtype` is the
/// signal's: AMDRT_COMPLEX_F32, AMDRT_COMPLEX_F64, AMDRT_F32 or AMDRT_F64. The spectrum is complex.
/// Where a real signal's last axis has n samples, the spectrum's has n / 2 + 1 bins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_fft_create(
    device: amdrt_device,
    dtype: amdrt_dtype,
    shape: *const usize,
    rank: usize,
    batch: usize,
    options: Option<&amdrt_fft_options>,
    out: Option<&mut MaybeUninit<amdrt_fft>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            let device: Device = device::get(device)?;
            if rank > 3 {
                return Err(invalid(format!("a transform has 1 to 3 axes, not {rank}")));
            }
            // SAFETY: the header asks for a length for each axis.
            let shape: &[usize] = unsafe { slice("shape", shape, rank) }?;
            let options: amdrt_fft_options = options.copied().unwrap_or_default();
            amdrt_fft_t::new(&device, dtype, &options.transform(shape, batch)?)
        })
    })
}

/// Destroys the handle, without waiting. Queued work and graphs keep what they use of the plan.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_fft_destroy(fft: amdrt_fft) -> amdrt_status {
    call(|| handle::destroy(fft))
}

/// The bytes that the batch of signals takes up.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_fft_get_signal_bytes(
    fft: amdrt_fft,
    out: Option<&mut MaybeUninit<usize>>,
) -> amdrt_status {
    call(|| give(out, || Ok(handle::get(fft)?.signal_bytes)))
}

/// The bytes that the batch of spectra takes up.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_fft_get_spectrum_bytes(
    fft: amdrt_fft,
    out: Option<&mut MaybeUninit<usize>>,
) -> amdrt_status {
    call(|| give(out, || Ok(handle::get(fft)?.spectrum_bytes)))
}

/// Queues the forward transform of `signal` into `spectrum`. The same buffer and offset for both
/// work in place; then each row of a real signal is padded to the size of a row of the spectrum.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_fft_forward(
    stream: amdrt_stream,
    fft: amdrt_fft,
    signal: amdrt_buffer,
    signal_offset: usize,
    spectrum: amdrt_buffer,
    spectrum_offset: usize,
) -> amdrt_status {
    let (signal, spectrum) = ((signal, signal_offset), (spectrum, spectrum_offset));
    call(|| transform(stream, fft, Direction::Forward, signal, spectrum))
}

/// Queues the inverse transform of `spectrum` into `signal`, which may also be in place.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_fft_inverse(
    stream: amdrt_stream,
    fft: amdrt_fft,
    spectrum: amdrt_buffer,
    spectrum_offset: usize,
    signal: amdrt_buffer,
    signal_offset: usize,
) -> amdrt_status {
    let (signal, spectrum) = ((signal, signal_offset), (spectrum, spectrum_offset));
    call(|| transform(stream, fft, Direction::Inverse, signal, spectrum))
}
