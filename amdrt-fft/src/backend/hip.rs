//! Jobs as rocFFT plans.

use std::ptr::{null, null_mut};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use amdrt::interop::Context;
use amdrt::{Error, ErrorKind, Result};
use amdrt_hip_sys::rocfft::{
    self, Api, rocfft_array_type as Array, rocfft_execution_info, rocfft_plan,
    rocfft_plan_description, rocfft_precision, rocfft_result_placement as Placement,
    rocfft_status as Status, rocfft_transform_type as Kind,
};

use super::{Job, Library, Memory, Native};
use crate::float::Precision;
use crate::layout::{AXES, Layout};
use crate::transform::{Direction, Geometry};

macro_rules! call {
    ($api:expr, $name:ident($($argument:expr),* $(,)?)) => {
        check(stringify!($name), $api.$name($($argument),*)?)
    };
}

fn check(call: &'static str, status: Status) -> Result<()> {
    amdrt::interop::name_work(call);
    let (kind, message) = match status {
        Status::rocfft_status_success => return Ok(()),
        Status::rocfft_status_invalid_dimensions
        | Status::rocfft_status_invalid_strides
        | Status::rocfft_status_invalid_distance => (
            ErrorKind::Unsupported,
            "rocFFT does not take this shape or layout",
        ),
        _ => (ErrorKind::Driver, "rocFFT failed"),
    };
    let error = Error::new(kind, message).with_call(call, status.0.into());
    Err(error.with_remedy("set ROCFFT_LAYER=1 to see rocFFT's own log"))
}

pub(super) fn open() -> Result<Library> {
    rocfft::load()?;
    Ok(Library {
        takes_strides: true,
        scales: true,
        changes_real_signal: true,
        plan,
    })
}

/// The library, set up once and never cleaned up, since other code in the process may use it.
fn api() -> Result<&'static Api> {
    static READY: OnceLock<Result<()>> = OnceLock::new();
    let api = rocfft::load()?;
    // SAFETY: the call has no conditions.
    let set_up = || unsafe { call!(api, rocfft_setup()) };
    READY.get_or_init(set_up).clone()?;
    Ok(api)
}

struct Plan {
    workspace_bytes: usize,
    /// Locked while a stream and workspace are bound, since a graph may be rebuilt at any time.
    handles: Mutex<Handles>,
}

/// Each is null until it has been created.
struct Handles {
    api: &'static Api,
    description: rocfft_plan_description,
    plan: rocfft_plan,
    info: rocfft_execution_info,
}

// SAFETY: rocFFT's objects are not tied to a thread.
unsafe impl Send for Handles {}

impl Drop for Handles {
    fn drop(&mut self) {
        // SAFETY: the handles are ours, and the plan was never run or its work has finished. A
        // failure leaks them.
        unsafe {
            if !self.info.is_null() {
                let _ = self.api.rocfft_execution_info_destroy(self.info);
            }
            if !self.plan.is_null() {
                let _ = self.api.rocfft_plan_destroy(self.plan);
            }
            if !self.description.is_null() {
                let _ = self.api.rocfft_plan_description_destroy(self.description);
            }
        }
    }
}

fn plan(geometry: &Geometry, job: &Job) -> Result<Arc<dyn Native>> {
    const COMPLEX: Array = Array::rocfft_array_type_complex_interleaved;
    const HALF: Array = Array::rocfft_array_type_hermitian_interleaved;
    const REAL: Array = Array::rocfft_array_type_real;
    let (kind, input_array, output_array) = match (geometry.real, job.direction) {
        (false, Direction::Forward) => (
            Kind::rocfft_transform_type_complex_forward,
            COMPLEX,
            COMPLEX,
        ),
        (false, Direction::Inverse) => (
            Kind::rocfft_transform_type_complex_inverse,
            COMPLEX,
            COMPLEX,
        ),
        (true, Direction::Forward) => (Kind::rocfft_transform_type_real_forward, REAL, HALF),
        (true, Direction::Inverse) => (Kind::rocfft_transform_type_real_inverse, HALF, REAL),
    };
    let placement = match job.in_place {
        true => Placement::rocfft_placement_inplace,
        false => Placement::rocfft_placement_notinplace,
    };
    let precision = match geometry.precision {
        Precision::Single => rocfft_precision::rocfft_precision_single,
        Precision::Double => rocfft_precision::rocfft_precision_double,
    };
    // rocFFT lists the fastest axis first.
    let reversed = |mut axes: [usize; AXES]| {
        axes.reverse();
        axes
    };
    let steps = |layout: &Layout| (reversed(layout.strides), layout.strides[0]);
    let lengths = reversed(geometry.signal.extents);
    let (input_strides, input_distance) = steps(&job.input);
    let (output_strides, output_distance) = steps(&job.output);
    let (rank, scale) = (geometry.rank, geometry.scale(job.direction));

    let api = api()?;
    let mut handles = Handles {
        api,
        description: null_mut(),
        plan: null_mut(),
        info: null_mut(),
    };
    let mut workspace_bytes = 0;
    // SAFETY: each handle is created before it is used, and each array has at least `rank` entries.
    unsafe {
        call!(
            api,
            rocfft_plan_description_create(&mut handles.description)
        )?;
        let description = handles.description;
        call!(
            api,
            rocfft_plan_description_set_data_layout(
                description,
                input_array,
                output_array,
                null(),
                null(),
                rank,
                input_strides.as_ptr(),
                input_distance,
                rank,
                output_strides.as_ptr(),
                output_distance,
            )
        )?;
        if scale != 1.0 {
            call!(
                api,
                rocfft_plan_description_set_scale_factor(description, scale)
            )?;
        }
        call!(
            api,
            rocfft_plan_create(
                &mut handles.plan,
                placement,
                kind,
                precision,
                rank,
                lengths.as_ptr(),
                geometry.batch(),
                description,
            )
        )?;
        call!(
            api,
            rocfft_plan_get_work_buffer_size(handles.plan, &mut workspace_bytes)
        )?;
        call!(api, rocfft_execution_info_create(&mut handles.info))?;
    }
    Ok(Arc::new(Plan {
        workspace_bytes,
        handles: Mutex::new(handles),
    }))
}

impl Native for Plan {
    fn workspace_bytes(&self) -> usize {
        self.workspace_bytes
    }

    unsafe fn execute(self: Arc<Self>, context: &mut Context<'_>, memory: Memory) -> Result<()> {
        let handles = self.handles.lock().unwrap_or_else(PoisonError::into_inner);
        let Handles {
            api, plan, info, ..
        } = *handles;
        let (mut input, mut output) = (memory.input.get().cast(), memory.output.get().cast());
        let (workspace, bytes) = (memory.workspace.get().cast(), self.workspace_bytes);
        // SAFETY: the handles are live and locked, and the caller vouches for the memory.
        unsafe {
            call!(
                api,
                rocfft_execution_info_set_stream(info, context.native_stream())
            )?;
            if bytes > 0 {
                call!(
                    api,
                    rocfft_execution_info_set_work_buffer(info, workspace, bytes)
                )?;
            }
            call!(api, rocfft_execute(plan, &mut input, &mut output, info))
        }
    }
}
