//! RCCL and NCCL, which have one interface and so one translation.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::offset_of;
use std::ptr::{NonNull, null_mut};

use amdrt::{Error, ErrorKind, Result, bytemuck};

use crate::element::{Number, Op, Reduction};
use crate::job::{Job, Kind};
use crate::support::{broken, clipped};

/// An `ncclComm_t`.
#[derive(Clone, Copy)]
pub(crate) struct Native(NonNull<c_void>);

// SAFETY: any thread may use a communicator, if only one does at a time, and it is kept in a lock.
unsafe impl Send for Native {}

/// # Safety
///
/// An unsafe method needs a communicator of this library that has not been ended, and that no
/// other thread is using.
pub(crate) trait Library: Sync {
    /// Names a new group, and starts to listen for its ranks.
    fn unique_id(&self) -> Result<Vec<u8>>;

    /// Begins to make a communicator on the current device. If there is one that must be ended,
    /// even after an error, it is put in `slot`.
    fn create(&self, id: &[u8], rank: usize, size: usize, slot: &mut Option<Native>) -> Result<()>;

    /// Whether the last request has been carried out. It also gives the errors of running work.
    unsafe fn is_ready(&self, native: Native) -> Result<bool>;

    /// Begins to queue `job`, whose spans stay valid until it has run and match its partners'.
    unsafe fn launch(&self, native: Native, job: Job, stream: *mut c_void) -> Result<()>;

    /// Begins to send what is still buffered.
    unsafe fn finalize(&self, native: Native) -> Result<()>;

    /// Ends a communicator that is finalised and ready.
    unsafe fn destroy(&self, native: Native) -> Result<()>;

    /// Ends a communicator in any state. Its kernels stop waiting, and write nonsense.
    unsafe fn abort(&self, native: Native) -> Result<()>;
}

/// The headers' `NCCL_CONFIG_INITIALIZER`, as release 2.14 has it. Later releases take the fields
/// up to the size given, and use their defaults for the rest.
const CONFIG_MAGIC: u32 = 0xcafe_beef;
const CONFIG_VERSION: u32 = 21400;

/// # Safety
///
/// `text` is null, or a C string.
unsafe fn owned(text: *const c_char) -> String {
    match text.is_null() {
        true => String::new(),
        // SAFETY: the caller's promise.
        false => unsafe { CStr::from_ptr(text) }
            .to_string_lossy()
            .into_owned(),
    }
}

fn failure(library: &str, kind: ErrorKind, meaning: &str, last_warning: &str) -> Error {
    let warning: String = clipped(last_warning.trim(), 400).replace('\n', " ");
    let meaning: &str = meaning.split(" (").next().unwrap_or_default();
    let mut message: String = format!("{library} failed: {meaning}");
    if !warning.is_empty() {
        message += &format!(", and its last warning was {warning:?}");
    }
    Error::new(kind, message).with_remedy(match warning.contains("Duplicate GPU") {
        true => "give each rank a GPU of its own",
        false => "set NCCL_DEBUG=INFO to see the library's own log",
    })
}

macro_rules! call {
    ($api:ident.$function:ident($($argument:expr),*)) => {
        check($api, stringify!($function), $api.$function($($argument),*)?)
    };
}

macro_rules! translate {
    ($name:literal, $raw:ident::$module:ident) => {
        mod $module {
            use $raw::$module::{
                Api, ncclComm_t, ncclConfig_t, ncclDataType_t as Type, ncclRedOp_t as RedOp,
                ncclResult_t as Status, ncclUniqueId,
            };

            use super::*;

            fn check(api: &Api, call: &'static str, status: Status) -> Result<()> {
                let kind: ErrorKind = match status {
                    Status::ncclSuccess | Status::ncclInProgress => return Ok(()),
                    Status::ncclRemoteError => ErrorKind::Communication,
                    _ => ErrorKind::Driver,
                };
                // SAFETY: both give static C strings, and the second ignores its communicator.
                let (meaning, warning): (String, String) = unsafe {
                    (owned(api.ncclGetErrorString(status)?), owned(api.ncclGetLastError(null_mut())?))
                };
                Err(failure($name, kind, &meaning, &warning).with_call(call, status.0.into()))
            }

            fn arithmetic(how: Reduction) -> (Type, RedOp) {
                let number: Type = match how.number {
                    Number::I8 => Type::ncclInt8,
                    Number::U8 => Type::ncclUint8,
                    Number::I32 => Type::ncclInt32,
                    Number::U32 => Type::ncclUint32,
                    Number::I64 => Type::ncclInt64,
                    Number::U64 => Type::ncclUint64,
                    Number::F16 => Type::ncclFloat16,
                    Number::Bf16 => Type::ncclBfloat16,
                    Number::F32 => Type::ncclFloat32,
                    Number::F64 => Type::ncclFloat64,
                };
                let op: RedOp = match how.op {
                    Op::Sum => RedOp::ncclSum,
                    Op::Product => RedOp::ncclProd,
                    Op::Min => RedOp::ncclMin,
                    Op::Max => RedOp::ncclMax,
                    Op::Average => RedOp::ncclAvg,
                };
                (number, op)
            }

            impl Library for Api {
                fn unique_id(&self) -> Result<Vec<u8>> {
                    let mut id: ncclUniqueId = ncclUniqueId::default();
                    // SAFETY: the pointer is to a local.
                    unsafe { call!(self.ncclGetUniqueId(&mut id)) }?;
                    Ok(bytemuck::cast_slice(&id.internal).to_vec())
                }

                fn create(
                    &self,
                    id: &[u8],
                    rank: usize,
                    size: usize,
                    slot: &mut Option<Native>,
                ) -> Result<()> {
                    let id: ncclUniqueId = ncclUniqueId {
                        internal: bytemuck::try_pod_read_unaligned(id)
                            .map_err(|_| broken("rank 0's name for the group is damaged"))?,
                    };
                    let mut config: ncclConfig_t = ncclConfig_t {
                        size: offset_of!(ncclConfig_t, cgaClusterSize),
                        magic: CONFIG_MAGIC,
                        version: CONFIG_VERSION,
                        blocking: 0,
                        ..ncclConfig_t::default()
                    };
                    let (rank, size): (c_int, c_int) = (rank as c_int, size as c_int);
                    // The library's thread may write here at any time until the communicator ends.
                    let comm: *mut ncclComm_t = Box::into_raw(Box::new(null_mut()));
                    // SAFETY: `comm` is never freed, the library copies the rest, and a group's
                    // size fits an `int`.
                    unsafe {
                        let begun: Result<()> = call!(self.ncclCommInitRankConfig(comm, size, id, rank, &mut config));
                        *slot = NonNull::new(comm.read().cast()).map(Native);
                        begun
                    }
                }

                unsafe fn is_ready(&self, native: Native) -> Result<bool> {
                    let mut status: Status = Status::ncclSuccess;
                    // SAFETY: the trait's contract, and the pointer is to a local.
                    unsafe { call!(self.ncclCommGetAsyncError(native.0.as_ptr().cast(), &mut status)) }?;
                    check(self, "ncclCommGetAsyncError", status)?;
                    Ok(status == Status::ncclSuccess)
                }

                unsafe fn launch(&self, native: Native, job: Job, stream: *mut c_void) -> Result<()> {
                    const BYTE: Type = Type::ncclUint8;
                    let comm: ncclComm_t = native.0.as_ptr().cast();
                    let input: *const c_void = job.input.start.get().cast();
                    let output: *mut c_void = job.output.start.get().cast();
                    let (sent, received): (usize, usize) = (job.input.bytes, job.output.bytes);
                    // An empty span leads nowhere, and its partners skip theirs too.
                    macro_rules! queue {
                        ($function:ident $arguments:tt if $bytes:expr) => {
                            if $bytes == 0 { Ok(()) } else { call!(self.$function $arguments) }
                        };
                    }
                    // SAFETY: the method's contract. Counts are in elements of the type passed,
                    // and are those of the shorter side where the sides differ.
                    unsafe {
                        match job.kind {
                            Kind::AllReduce(how) => {
                                let ((number, op), len) = (arithmetic(how), sent / how.element_bytes);
                                queue!(ncclAllReduce(input, output, len, number, op, comm, stream.cast()) if sent)
                            }
                            Kind::Reduce(how, root) => {
                                let ((number, op), len) = (arithmetic(how), sent / how.element_bytes);
                                let root: c_int = root as c_int;
                                queue!(ncclReduce(input, output, len, number, op, root, comm, stream.cast()) if sent)
                            }
                            Kind::ReduceScatter(how) => {
                                let ((number, op), len) = (arithmetic(how), received / how.element_bytes);
                                queue!(ncclReduceScatter(input, output, len, number, op, comm, stream.cast()) if sent)
                            }
                            Kind::Broadcast(root) => {
                                queue!(ncclBroadcast(input, output, sent, BYTE, root as c_int, comm, stream.cast()) if sent)
                            }
                            Kind::AllGather => {
                                queue!(ncclAllGather(input, output, sent, BYTE, comm, stream.cast()) if sent)
                            }
                            Kind::Transfer { to, from } => {
                                let send = |peer: usize| {
                                    queue!(ncclSend(input, sent, BYTE, peer as c_int, comm, stream.cast()) if sent)
                                };
                                let receive = |peer: usize| {
                                    queue!(ncclRecv(output, received, BYTE, peer as c_int, comm, stream.cast()) if received)
                                };
                                call!(self.ncclGroupStart())?;
                                let both: Result<()> =
                                    to.map_or(Ok(()), send).and_then(|()| from.map_or(Ok(()), receive));
                                both.and(call!(self.ncclGroupEnd()))
                            }
                        }
                    }
                }

                unsafe fn finalize(&self, native: Native) -> Result<()> {
                    // SAFETY: the trait's contract.
                    unsafe { call!(self.ncclCommFinalize(native.0.as_ptr().cast())) }
                }

                unsafe fn destroy(&self, native: Native) -> Result<()> {
                    // SAFETY: the trait's contract.
                    unsafe { call!(self.ncclCommDestroy(native.0.as_ptr().cast())) }
                }

                unsafe fn abort(&self, native: Native) -> Result<()> {
                    // SAFETY: the trait's contract.
                    unsafe { call!(self.ncclCommAbort(native.0.as_ptr().cast())) }
                }
            }
        }
    };
}

translate!("RCCL", amdrt_hip_sys::rccl);
translate!("NCCL", amdrt_cuda_sys::nccl);
