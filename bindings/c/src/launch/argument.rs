//! The arguments of a launch.

use std::ffi::c_void;

use amdrt::bytemuck::{Pod, try_pod_read_unaligned};
use amdrt::{DynamicArgument, bf16, f16};
use amdrt_blas::Complex;

use crate::borrow::{Claims, Loans, Ticket};
use crate::buffer::{AMDRT_WHOLE, amdrt_buffer, unless_whole};
use crate::dtype::{self, amdrt_dtype, with_type};
use crate::parameters::{entries, slice};
use crate::status::{Failure, Result, invalid};

/// The most that a GPU takes for all of a kernel's parameters together.
const MAX_VALUE_BYTES: usize = 32 << 10;

/// The argument is a value.
pub const AMDRT_ARG_VALUE: u32 = 1;
/// The argument is memory that is only read. The kernel's parameter is a pointer to const.
pub const AMDRT_ARG_IN: u32 = 2;
/// The argument is memory that may be read and written. It overlaps no other argument.
pub const AMDRT_ARG_OUT: u32 = 3;
/// The argument is a null pointer.
pub const AMDRT_ARG_NULL: u32 = 4;

/// In an amdrt_arg, AMDRT_STRUCT + sizeof(T) is the dtype of a struct or vector T. A value's size
/// is checked. Memory of this dtype passes for a pointer to any type.
pub const AMDRT_STRUCT: amdrt_dtype = 65536;

/// One argument of a kernel. The amdrt_arg_* functions make them.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct amdrt_arg {
    /// An AMDRT_ARG_* constant.
    pub kind: u32,
    /// The type of the value, or of what the pointer points to. A `void *` takes any.
    pub dtype: amdrt_dtype,
    /// For a value: where it is. It is read during the launch call.
    pub value: *const c_void,
    /// For memory: the buffer.
    pub buffer: amdrt_buffer,
    /// For memory: where the range starts, in bytes.
    pub offset: usize,
    /// For memory: the range's size, or AMDRT_WHOLE. With 0 the kernel gets an address that it may
    /// not read or write through, such as the end of an array.
    pub bytes: usize,
}

impl amdrt_arg {
    /// Claims the range of an argument that is memory.
    pub(crate) fn claim(&self, claims: &mut Claims) -> Result<Ticket> {
        let bytes: Option<usize> = unless_whole(self.bytes);
        match self.kind {
            AMDRT_ARG_IN => claims.read("in", self.buffer, self.offset, bytes),
            AMDRT_ARG_OUT => claims.write("out", self.buffer, self.offset, bytes),
            kind => Err(invalid(format!("{kind} is not a valid `kind`"))),
        }
    }
}

/// Says which argument a failure is about.
pub(crate) fn at<T>(index: usize, result: Result<T>) -> Result<T> {
    result.map_err(|Failure { status, message }| {
        Failure::new(status, format!("args[{index}]: {message}"))
    })
}

macro_rules! with_number {
    ($dtype:expr, $T:ident => $body:expr, else $other:expr) => {
        with_type!($dtype, $T in [
            f32, f16, bf16, f64, i8, u8, i16, u16, i32, u32, i64, u64, Complex<f32>, Complex<f64>
        ] => $body, else $other)
    };
}

/// # Safety
///
/// `arg.value` is null, or points to a value of `arg.dtype`.
unsafe fn value<'a>(arg: &amdrt_arg) -> Result<DynamicArgument<'a>> {
    let size: usize = match arg.dtype.checked_sub(AMDRT_STRUCT) {
        Some(size) => size as usize,
        None => dtype::size("value", arg.dtype)?,
    };
    if size > MAX_VALUE_BYTES {
        return Err(invalid(format!(
            "a value has at most 32 KiB, not {size} bytes"
        )));
    }
    // SAFETY: the caller's promise.
    let bytes: &[u8] = unsafe { slice("value", arg.value.cast(), size) }?;
    let number: Option<DynamicArgument<'a>> = with_number!(arg.dtype,
        T => try_pod_read_unaligned::<T>(bytes).ok().map(DynamicArgument::value), else None);
    Ok(number.unwrap_or_else(|| DynamicArgument::bytes(bytes)))
}

fn pointer<'a>(
    arg: &amdrt_arg,
    ticket: Ticket,
    loans: &mut Loans<'a>,
) -> Result<DynamicArgument<'a>> {
    fn to<'a, T: Pod>(
        kind: u32,
        ticket: Ticket,
        loans: &mut Loans<'a>,
    ) -> Result<DynamicArgument<'a>> {
        Ok(match kind {
            AMDRT_ARG_IN => DynamicArgument::input(loans.view::<T>(ticket)?),
            _ => DynamicArgument::output(loans.view_mut::<T>(ticket)?),
        })
    }
    if arg.dtype >= AMDRT_STRUCT {
        return Ok(to::<u8>(arg.kind, ticket, loans)?.untyped());
    }
    with_number!(arg.dtype, T => to::<T>(arg.kind, ticket, loans),
        else Err(invalid(format!("{} is not a dtype", arg.dtype))))
}

/// Runs `launch` with the arguments, while their ranges are borrowed.
///
/// # Safety
///
/// `args` is null or points to `count` arguments, whose values are as [`value`] needs.
pub(crate) unsafe fn with_arguments(
    args: *const amdrt_arg,
    count: usize,
    launch: impl FnOnce(Vec<DynamicArgument<'_>>) -> amdrt::Result<()>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let args: &[amdrt_arg] = unsafe { entries("args", args, count) }?;
    let mut claims: Claims = Claims::default();
    let claim = |(index, arg): (usize, &amdrt_arg)| match arg.kind {
        AMDRT_ARG_VALUE | AMDRT_ARG_NULL => Ok(None),
        _ => {
            let ticket: Ticket = at(index, arg.claim(&mut claims))?;
            claims.keep_address(ticket);
            Ok(Some(ticket))
        }
    };
    let tickets: Vec<Option<Ticket>> = args.iter().enumerate().map(claim).collect::<Result<_>>()?;
    claims.borrow(|loans| {
        let mut arguments: Vec<DynamicArgument<'_>> = Vec::with_capacity(count);
        for (index, (arg, ticket)) in args.iter().zip(tickets).enumerate() {
            let argument: Result<DynamicArgument<'_>> = match ticket {
                Some(ticket) => pointer(arg, ticket, loans),
                None if arg.kind == AMDRT_ARG_NULL => Ok(DynamicArgument::null()),
                // SAFETY: the caller's promise.
                None => unsafe { value(arg) },
            };
            arguments.push(at(index, argument)?);
        }
        Ok(launch(arguments)?)
    })
}

/// An argument that is the value at `value`.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_arg_value(value: *const c_void, dtype: amdrt_dtype) -> amdrt_arg {
    amdrt_arg {
        kind: AMDRT_ARG_VALUE,
        dtype,
        value,
        ..amdrt_arg::default()
    }
}

/// An argument that is a whole buffer, to be read. For a part, set its `offset` and `bytes`.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_arg_in(buffer: amdrt_buffer, dtype: amdrt_dtype) -> amdrt_arg {
    amdrt_arg {
        kind: AMDRT_ARG_IN,
        dtype,
        buffer,
        bytes: AMDRT_WHOLE,
        ..amdrt_arg::default()
    }
}

/// As amdrt_arg_in, for a buffer that may be written too.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_arg_out(buffer: amdrt_buffer, dtype: amdrt_dtype) -> amdrt_arg {
    amdrt_arg {
        kind: AMDRT_ARG_OUT,
        ..amdrt_arg_in(buffer, dtype)
    }
}

/// An argument that is a null pointer.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_arg_null() -> amdrt_arg {
    amdrt_arg {
        kind: AMDRT_ARG_NULL,
        ..amdrt_arg::default()
    }
}
