//! Copies between contiguous arrays and Python's buffers, and fills.

use amdrt::ViewMut;
use bytemuck::Pod;
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use super::{Strided, operate};
use crate::error::{Result, invalid};
use crate::runtime::wait_for;
use crate::scope;
use crate::stream::Stream;

/// The bytes of `buffer`. Its exporter may neither move nor free them while it lives.
fn bytes_of(buffer: &PyBuffer<u8>) -> Result<*mut [u8]> {
    if !buffer.is_c_contiguous() {
        return Err(invalid("the host's buffer must be contiguous"));
    }
    let start = match buffer.len_bytes() {
        0 => std::ptr::dangling_mut(),
        _ => buffer.buf_ptr().cast(),
    };
    Ok(std::ptr::slice_from_raw_parts_mut(
        start,
        buffer.len_bytes(),
    ))
}

/// Queues a copy of `data`, which has been read when this returns.
#[pyfunction]
pub fn upload(
    py: Python<'_>,
    data: PyBuffer<u8>,
    out: &Strided,
    stream: Option<&Stream>,
) -> Result {
    // SAFETY: `data` keeps the bytes in place to the end of this call. They are only copied, so a
    // thread that changes them meanwhile changes nothing but the values that arrive.
    let bytes = unsafe { &*bytes_of(&data)? };
    out.layout.require_contiguous()?;
    operate(py, stream, [], [Some(out)], |queue, [], [out]| {
        Ok(queue.copy_from_host(bytes, out.raw()?.0)?)
    })
}

/// Waits for the work that writes `x`, and copies it into `out`.
#[pyfunction]
pub fn download(py: Python<'_>, x: &Strided, out: PyBuffer<u8>, stream: Option<&Stream>) -> Result {
    if out.readonly() {
        return Err(invalid("the host's buffer is read-only"));
    }
    x.layout.require_contiguous()?;
    let queue = scope::resolve(py, stream, x.home())?;
    // The long wait comes first, where it holds no lock and a signal can end it.
    if !queue.is_capturing() {
        operate(py, stream, [Some(x)], [], |queue, [x], []| {
            // SAFETY: nothing is queued.
            Ok(unsafe { queue.enqueue(&[x.raw()?.0.access()], |_| Ok(())) }?)
        })?;
        wait_for(py, &queue)?;
    }
    // SAFETY: as in `upload`, and the exporter lets the bytes be written.
    let bytes = unsafe { &mut *bytes_of(&out)? };
    operate(py, stream, [Some(x)], [], |queue, [x], []| {
        Ok(queue.copy_to_host(x.raw()?.0, bytes)?)
    })
}

/// Sets each element of a contiguous array to the one whose bytes are `value`.
#[pyfunction]
pub fn fill(py: Python<'_>, out: &Strided, value: &[u8], stream: Option<&Stream>) -> Result {
    fn with<T: Pod>(queue: &amdrt::Stream, out: ViewMut<'_, u8>, value: &[u8]) -> Result {
        Ok(queue.fill(out.cast()?, bytemuck::pod_read_unaligned::<T>(value))?)
    }
    out.layout.require_contiguous()?;
    operate(py, stream, [], [Some(out)], |queue, [], [out]| {
        let (out, _) = out.raw()?;
        match value.len() {
            1 => with::<u8>(queue, out, value),
            2 => with::<[u8; 2]>(queue, out, value),
            4 => with::<[u8; 4]>(queue, out, value),
            8 => with::<[u8; 8]>(queue, out, value),
            16 => with::<[u8; 16]>(queue, out, value),
            size => Err(invalid(format!("no element has {size} bytes"))),
        }
    })
}
