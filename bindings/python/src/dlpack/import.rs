//! Borrowing another library's tensor.

use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

use amdrt::{Backend, DeviceBuffer};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::abi::{self, Legacy, Managed, Tensor, Versioned};
use super::handover::{Order, hand_over};
use super::{Inbox, export, native, refuse, refuse_in_capture};
use crate::error::Result;
use crate::memory::{DType, Layout, MAX_AXES, Memory, Storage, Token};
use crate::runtime::{detached, lock};
use crate::scope;
use crate::stream::Stream;

/// Where an empty import is said to lie. It is aligned for every type.
const NOWHERE: usize = 256;

/// A producer's tensor, whose deleter has yet to be called.
#[derive(Clone, Copy)]
enum Foreign {
    Legacy(usize),
    Versioned(usize),
}

/// Some addresses of a device, and the token that stands for them.
type Covered = (amdrt::Device, Range<usize>, Weak<Token>);

static RELEASED: Inbox<Foreign> = Inbox::new();
/// The tokens of the imports that still have an array, a graph or pending work.
static TOKENS: Mutex<Vec<Covered>> = Mutex::new(Vec::new());

/// Keeps a tensor from its deleter. The runtime drops it after the last work on the tensor.
struct Lease(Foreign);

impl Drop for Lease {
    fn drop(&mut self) {
        RELEASED.post(self.0);
    }
}

/// Calls the deleters of the tensors that are no longer used. No lock may be held.
pub fn give_back_imports(_attached: Python<'_>) {
    for foreign in RELEASED.take() {
        // SAFETY: each tensor was taken from its capsule, is posted once, and lives until now.
        unsafe {
            match foreign {
                Foreign::Legacy(address) => {
                    let managed = address as *mut Legacy;
                    (*managed).deleter.inspect(|delete| delete(managed));
                }
                Foreign::Versioned(address) => {
                    let managed = address as *mut Versioned;
                    (*managed).deleter.inspect(|delete| delete(managed));
                }
            }
        }
    }
}

/// Takes the tensor out of `capsule`, with its flags. A tensor that is refused later is deleted.
fn consume(capsule: &Bound<'_, PyCapsule>) -> Result<(Lease, Tensor, u64)> {
    fn take<M: Managed>(capsule: &Bound<'_, PyCapsule>) -> Option<*mut M> {
        let capsule = capsule.as_ptr();
        // SAFETY: it is a live capsule, the GIL is held, and the new name is static.
        unsafe {
            (ffi::PyCapsule_IsValid(capsule, M::NAME.as_ptr()) == 1).then(|| {
                let managed = ffi::PyCapsule_GetPointer(capsule, M::NAME.as_ptr());
                ffi::PyCapsule_SetName(capsule, M::USED_NAME.as_ptr());
                managed.cast()
            })
        }
    }
    if let Some(managed) = take::<Versioned>(capsule) {
        let lease = Lease(Foreign::Versioned(managed as usize));
        // SAFETY: the name promises this structure, which starts with its version in any version.
        return match unsafe { (*managed).version } {
            // SAFETY: the rest has this layout throughout version 1.
            [1, _] => Ok(unsafe { (lease, (*managed).tensor, (*managed).flags) }),
            [major, minor] => Err(refuse(format!("DLPack {major}.{minor} is not supported"))),
        };
    }
    let managed = take::<Legacy>(capsule)
        .ok_or_else(|| refuse("the capsule has been consumed already, or is not DLPack's"))?;
    // SAFETY: the name promises this structure.
    let tensor = unsafe { (*managed).tensor };
    Ok((Lease(Foreign::Legacy(managed as usize)), tensor, 0))
}

/// # Safety
///
/// The tensor's shape and strides are null, or point to `ndim` numbers.
unsafe fn layout_of(tensor: &Tensor) -> Result<Layout> {
    let Tensor {
        code, bits, lanes, ..
    } = *tensor;
    let dtype = DType::find(code, bits.into()).filter(|_| lanes == 1);
    let dtype = dtype.ok_or_else(|| {
        refuse(format!(
            "no dtype has DLPack's code {code}, {bits} bits and {lanes} lanes"
        ))
    })?;
    let axes = usize::try_from(tensor.ndim)
        .ok()
        .filter(|&axes| axes <= MAX_AXES);
    let axes = axes.ok_or_else(|| refuse(format!("an array has 0 to {MAX_AXES} axes")))?;
    let read = |numbers: *mut i64| {
        // SAFETY: the caller's promise.
        let number = move |axis| unsafe { numbers.add(axis).read_unaligned() };
        (axes == 0 || !numbers.is_null()).then(|| (0..axes).map(number))
    };
    let shape =
        read(tensor.shape).and_then(|sizes| sizes.map(|size| size.try_into().ok()).collect());
    let shape: Vec<usize> = shape.ok_or_else(|| refuse("the tensor's shape is not valid"))?;
    let is_empty = shape.contains(&0);
    let stride = |(stride, &size): (i64, &usize)| match size == 1 || is_empty {
        true => Ok(0),
        false => usize::try_from(stride)
            .map_err(|_| refuse("a tensor with a negative stride cannot be shared; copy it first")),
    };
    let strides = read(tensor.strides).map(|strides| strides.zip(&shape).map(stride).collect());
    let strides: Option<Vec<usize>> = strides.map(|strides: Result<_>| strides).transpose()?;
    Layout::new(dtype, shape, strides, 0)
}

fn device_of(py: Python<'_>, code: [i32; 2]) -> Result<amdrt::Device> {
    let name = abi::device_name(code)
        .ok_or_else(|| refuse(format!("DLPack's device type {} is not supported", code[0])))?;
    detached(py, || Ok(amdrt::Device::open(&name)?))
}

/// The tokens of every import that overlaps `addresses`. One of them covers all of it, so a later
/// import that overlaps this one will share that token.
fn tokens_for(device: &amdrt::Device, addresses: &Range<usize>) -> Vec<Arc<Token>> {
    let fresh = Arc::new(Token::new(device));
    let mut all = lock(&TOKENS);
    all.retain(|(_, _, token)| token.strong_count() > 0);
    let (mut tokens, mut is_covered) = (Vec::new(), false);
    for (home, range, token) in all.iter() {
        let overlaps = home == device && range.start < addresses.end && addresses.start < range.end;
        if let Some(token) = overlaps.then(|| token.upgrade()).flatten() {
            is_covered |= range.start <= addresses.start && addresses.end <= range.end;
            tokens.push(token);
        }
    }
    if !is_covered {
        all.push((device.clone(), addresses.clone(), Arc::downgrade(&fresh)));
        tokens.push(fresh);
    }
    tokens
}

/// What `__dlpack__` is to be told of our stream, for a tensor on this device of DLPack's.
#[pyfunction]
pub fn import_stream(
    py: Python<'_>,
    code: [i32; 2],
    stream: Option<&Stream>,
) -> Result<Option<usize>> {
    let device = device_of(py, code)?;
    let queue = scope::resolve(py, stream, &device)?;
    refuse_in_capture(&queue)?;
    match device.backend() {
        Backend::Cpu => Ok(None),
        _ => detached(py, || Ok(Some(native::native_stream(&queue)?))),
    }
}

/// The arguments of `Strided` for the tensor in a capsule.
type Parts = (Memory, &'static str, Vec<usize>, Vec<usize>, usize, bool);

/// Takes over the tensor in `capsule`. Its producer has ordered `stream` behind its own work,
/// unless the capsule is `bare`, in which case that work is taken to be on the null stream.
#[pyfunction]
pub fn import_capsule(
    capsule: &Bound<'_, PyCapsule>,
    bare: bool,
    stream: Option<&Stream>,
) -> Result<Parts> {
    let py = capsule.py();
    crate::runtime::refuse_if_forked()?;
    let parts = adopt(capsule, bare, stream);
    give_back_imports(py);
    parts
}

fn adopt(capsule: &Bound<'_, PyCapsule>, bare: bool, stream: Option<&Stream>) -> Result<Parts> {
    let py = capsule.py();
    let (lease, tensor, flags) = consume(capsule)?;
    // SAFETY: the protocol's promise, until the lease ends.
    let layout = unsafe { layout_of(&tensor) }?;
    let device = device_of(py, tensor.device)?;
    let queue = scope::resolve(py, stream, &device)?;
    refuse_in_capture(&queue)?;
    let start = match (layout.len, tensor.data as usize) {
        (0, _) => Some(NOWHERE),
        (_, 0) => None,
        (_, data) => data.checked_add(tensor.byte_offset as usize),
    };
    let addresses = start.and_then(|start| Some(start..start.checked_add(layout.bytes.end)?));
    let addresses = addresses.ok_or_else(|| refuse("the tensor's address is not valid"))?;
    if !addresses.start.is_multiple_of(layout.dtype.alignment()) {
        let dtype = layout.dtype;
        return Err(refuse(format!(
            "the tensor is not aligned for {dtype}; copy it first"
        )));
    }
    let order = match bare {
        true => Order::AfterNullStream,
        false => Order::Unordered,
    };
    let storage = detached(py, || {
        let storage = match export::owner_of(&device, &addresses) {
            Some(ours) => ours,
            None => {
                let tokens = tokens_for(&device, &addresses);
                let (start, owner) = (addresses.start as *mut u8, (lease, tokens.clone()));
                // SAFETY: the producer keeps the memory valid until the lease ends. Other buffers
                // that cover it share a token with this one, so `borrow` refuses a call that
                // writes what it also sees through another, and orders all other conflicting work,
                // that of replays included. Read-only memory is never written, since its arrays
                // refuse that.
                let buffer =
                    unsafe { DeviceBuffer::from_raw(&device, start, addresses.len(), owner) }?;
                Storage::new(buffer, tokens)
            }
        };
        // SAFETY: no stream is named.
        unsafe { hand_over(&queue, &storage, order) }?;
        Ok(storage)
    })?;
    let offset = addresses.start - storage.addresses.start;
    let writable = flags & abi::READ_ONLY == 0;
    let Layout {
        dtype,
        shape,
        strides,
        ..
    } = layout;
    Ok((storage.into(), dtype.name, shape, strides, offset, writable))
}
