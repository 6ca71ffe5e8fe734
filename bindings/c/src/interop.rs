//! Sharing memory and streams with code that calls HIP or CUDA itself.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::{Arc, OnceLock};

use amdrt::interop::{Access, Context};
use amdrt::{Backend, Device, DeviceBuffer, Stream, ViewMut};

use crate::borrow::{Claims, Ticket};
use crate::buffer::{amdrt_buffer, amdrt_buffer_t};
use crate::device::{self, amdrt_device};
use crate::foreign::UserData;
use crate::guard::call;
use crate::handle;
use crate::launch::argument::{AMDRT_ARG_IN, amdrt_arg, at};
use crate::parameters::{entries, give, required};
use crate::status::{AMDRT_ERROR_CALLBACK, AMDRT_ERROR_CAPTURE, Failure, Result, amdrt_status};
use crate::stream::{self, amdrt_stream};

/// Stands in for a null pointer to no bytes. It is aligned for every type.
const NOWHERE: usize = 256;

/// A function that frees the memory of amdrt_buffer_wrap.
pub type amdrt_release = Option<unsafe extern "C" fn(user: *mut c_void)>;

/// A function that queues work on a hipStream_t or CUstream, and returns 0 if it succeeded.
pub type amdrt_submit =
    Option<unsafe extern "C" fn(native_stream: *mut c_void, user: *mut c_void) -> i32>;

/// Calls the release function when it is dropped, if that was set.
struct Owner(OnceLock<unsafe extern "C" fn(*mut c_void)>, UserData);

impl Drop for Owner {
    fn drop(&mut self) {
        if let Some(release) = self.0.get() {
            // SAFETY: the header says how and when it is called.
            self.1.pass_to(|user| unsafe { release(user) });
        }
    }
}

/// The stream, unless it is capturing.
fn running(stream: amdrt_stream) -> Result<Stream> {
    let stream: Stream = stream::get(stream)?;
    match stream.is_capturing() {
        true => Err(Failure::new(
            AMDRT_ERROR_CAPTURE,
            "foreign work cannot be captured",
        )),
        false => Ok(stream),
    }
}

/// Makes a buffer over device memory of yours, such as hipMalloc's, that no other buffer covers. On
/// the CPU that is host memory. It must stay valid until `release` is called: on any thread, some
/// time after the buffer, its graphs and its work are gone, and at the latest in the next
/// amdrt_device_synchronize. `release` may be null, and is not called if this fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_buffer_wrap(
    device: amdrt_device,
    pointer: *mut c_void,
    bytes: usize,
    release: amdrt_release,
    user: *mut c_void,
    out: Option<&mut MaybeUninit<amdrt_buffer>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            let device: Device = device::get(device)?;
            let pointer: *mut u8 = match (pointer.is_null(), bytes) {
                (true, 0) => std::ptr::without_provenance_mut(NOWHERE),
                _ => pointer.cast(),
            };
            let owner: Arc<Owner> = Arc::new(Owner(OnceLock::new(), UserData::new(user)));
            // SAFETY: the header passes the conditions on.
            let memory: DeviceBuffer<u8> =
                unsafe { DeviceBuffer::from_raw(&device, pointer, bytes, Arc::clone(&owner)) }?;
            if let Some(release) = release {
                owner.0.get_or_init(|| release);
            }
            Ok(amdrt_buffer_t::new(memory))
        })
    })
}

/// The buffer's address on its device, which never changes. Use it from amdrt_stream_submit, or
/// while none of amdrt's work on the buffer is pending.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_buffer_get_pointer(
    buffer: amdrt_buffer,
    out: Option<&mut MaybeUninit<*mut c_void>>,
) -> amdrt_status {
    call(|| {
        give(out, || {
            Ok(std::ptr::with_exposed_provenance_mut(
                handle::get(buffer)?.address,
            ))
        })
    })
}

/// The stream's hipStream_t or CUstream, or null on the CPU. It is yours to use while the handle
/// lives, but not to destroy. amdrt does not know which buffers your work there uses.
/// amdrt_stream_synchronize and events wait for that work, but amdrt_device_synchronize may not.
/// This call fails during a capture.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_stream_get_native(
    stream: amdrt_stream,
    out: Option<&mut MaybeUninit<*mut c_void>>,
) -> amdrt_status {
    call(|| {
        give(out, || {
            let found: Arc<OnceLock<usize>> = Arc::default();
            let slot: Arc<OnceLock<usize>> = Arc::clone(&found);
            let note = move |context: &mut Context<'_>| {
                slot.get_or_init(|| context.native_stream().expose_provenance());
                Ok(())
            };
            // SAFETY: the closure queues nothing.
            unsafe { running(stream)?.enqueue(&[], note) }?;
            Ok(std::ptr::with_exposed_provenance_mut(
                found.get().map_or(0, |&native| native),
            ))
        })
    })
}

/// Calls `submit` once before returning, with the device current, to queue work of yours on the
/// native stream. `args` declares the memory that this work reads and writes, which is then ordered
/// and kept alive as for a launch. On the CPU, `submit` gets a null stream and does the work
/// itself, on another thread, when the stream reaches it. This cannot be captured.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_stream_submit(
    stream: amdrt_stream,
    args: *const amdrt_arg,
    count: usize,
    submit: amdrt_submit,
    user: *mut c_void,
) -> amdrt_status {
    call(|| {
        let stream: Stream = running(stream)?;
        let submit: unsafe extern "C" fn(*mut c_void, *mut c_void) -> i32 =
            required("submit", submit)?;
        let user: UserData = UserData::new(user);
        // SAFETY: the header asks for that many arguments, says how `submit` is called, and has its
        // work declared.
        let code: Option<i32> = unsafe {
            let run = move |native: *mut c_void| user.pass_to(|user| submit(native, user));
            enqueue(&stream, entries("args", args, count)?, run)
        }?;
        match code {
            Some(code) if code != 0 => {
                let message: String = format!("`submit` returned {code}");
                Err(Failure::new(AMDRT_ERROR_CALLBACK, message))
            }
            _ => Ok(()),
        }
    })
}

/// Returns what `run` did.
///
/// # Safety
///
/// `run`'s work touches only what `args` declares.
unsafe fn enqueue(
    stream: &Stream,
    args: &[amdrt_arg],
    run: impl Fn(*mut c_void) -> i32 + Copy + Send + Sync + 'static,
) -> Result<Option<i32>> {
    let mut claims: Claims = Claims::default();
    let claim = |(index, arg): (usize, &amdrt_arg)| at(index, arg.claim(&mut claims));
    let tickets: Vec<Ticket> = args.iter().enumerate().map(claim).collect::<Result<_>>()?;

    let on_cpu: bool = stream.device().backend() == Backend::Cpu;
    let code: Arc<OnceLock<i32>> = Arc::default();
    let slot: Arc<OnceLock<i32>> = Arc::clone(&code);
    let submit = move |context: &mut Context<'_>| {
        let slot: Arc<OnceLock<i32>> = Arc::clone(&slot);
        if on_cpu {
            return context.run_on_host(move || _ = slot.set(run(std::ptr::null_mut())));
        }
        _ = slot.set(run(context.native_stream()));
        Ok(())
    };
    claims.borrow(|loans| {
        let mut written: Vec<ViewMut<'_, u8>> = Vec::new();
        let mut uses: Vec<Access<'_>> = Vec::new();
        for (arg, ticket) in args.iter().zip(tickets) {
            match arg.kind {
                AMDRT_ARG_IN => uses.push(loans.view::<u8>(ticket)?.access()),
                _ => written.push(loans.view_mut(ticket)?),
            }
        }
        uses.extend(written.iter_mut().map(ViewMut::access_mut));
        // SAFETY: the caller's promise.
        Ok(unsafe { stream.enqueue(&uses, submit) }?)
    })?;
    if on_cpu {
        stream.synchronize()?;
    }
    Ok(code.get().copied())
}
