//! Lending an array to another library.

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex, Weak};

use amdrt::Backend;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::abi::{self, Legacy, Managed, Tensor, Versioned};
use super::handover::{Order, hand_over};
use super::returned::{self, Consumer, Loan};
use super::{refuse, refuse_in_capture};
use crate::error::{Result, invalid};
use crate::memory::{Storage, Strided};
use crate::runtime::{detached, is_forked, lock, wait_for};
use crate::scope;

/// A device's code, and an address on it.
type Place = ([i32; 2], usize);

/// Our own memory that has been lent, so that it is known if it comes back.
static LENT: Mutex<BTreeMap<Place, Weak<Storage>>> = Mutex::new(BTreeMap::new());

/// The storage of ours that holds all of `addresses`.
pub(super) fn owner_of(device: &amdrt::Device, addresses: &Range<usize>) -> Option<Arc<Storage>> {
    let code = abi::device_code(device);
    let lent = lock(&LENT);
    let mut below = lent.range((code, 0)..=(code, addresses.start)).rev();
    let nearest = below.find_map(|(_, storage)| storage.upgrade());
    nearest.filter(|storage| addresses.end <= storage.addresses.end)
}

fn remember(storage: &Arc<Storage>) {
    if storage.is_imported() || storage.addresses.is_empty() {
        return;
    }
    let mut lent = lock(&LENT);
    if lent.len().is_power_of_two() {
        lent.retain(|_, storage| storage.strong_count() > 0);
    }
    let key = (abi::device_code(&storage.device), storage.addresses.start);
    lent.insert(key, Arc::downgrade(storage));
}

/// One allocation that starts with what the consumer sees.
#[repr(C)]
struct Export<M> {
    managed: M,
    /// The shape, and then the strides.
    _axes: Vec<i64>,
    loan: Loan,
}

/// # Safety
///
/// `managed` came from [`capsule`], and is not used again.
unsafe extern "C" fn delete<M>(managed: *mut M) {
    if !managed.is_null() && !is_forked() {
        // SAFETY: it is the first field of a leaked `Export`.
        let export = unsafe { Box::from_raw(managed.cast::<Export<M>>()) };
        returned::post(export.loan);
    }
}

/// # Safety
///
/// Python calls this as the destructor of a capsule from [`capsule`].
unsafe extern "C" fn destroy<M: Managed>(capsule: *mut ffi::PyObject) {
    // SAFETY: a consumer renames the capsule, so under its first name it still owns the tensor.
    unsafe {
        if ffi::PyCapsule_IsValid(capsule, M::NAME.as_ptr()) == 1 {
            delete::<M>(ffi::PyCapsule_GetPointer(capsule, M::NAME.as_ptr()).cast());
        }
    }
}

fn capsule<'py, M: Managed>(
    py: Python<'py>,
    array: &Strided,
    flags: u64,
    loan: Loan,
) -> Result<Bound<'py, PyCapsule>> {
    let layout = &array.layout;
    let sizes = layout.shape.iter().chain(&layout.strides);
    let mut axes: Vec<i64> = sizes.map(|&size| size as i64).collect();
    let shape = axes.as_mut_ptr();
    let data = match layout.len {
        0 => 0,
        _ => loan.storage.addresses.start + layout.bytes.start,
    };
    let tensor = Tensor {
        data: data as _,
        device: abi::device_code(array.home()),
        ndim: layout.shape.len() as i32,
        code: layout.dtype.kind as u8,
        bits: (layout.dtype.size * 8) as u8,
        lanes: 1,
        shape,
        strides: shape.wrapping_add(layout.shape.len()),
        byte_offset: 0,
    };
    let export = NonNull::from(Box::leak(Box::new(Export {
        managed: M::new(tensor, flags, delete::<M>),
        _axes: axes,
        loan,
    })));
    // SAFETY: the export lives until its deleter is called, by the consumer or by `destroy`.
    unsafe {
        PyCapsule::new_with_pointer_and_destructor(py, export.cast(), M::NAME, Some(destroy::<M>))
            .inspect_err(|_| delete::<M>(export.as_ptr().cast()))
            .map_err(Into::into)
    }
}

/// Reads the `stream` argument of `__dlpack__`, whose small numbers differ between the vendors.
fn consumer(backend: Backend, stream: Option<isize>) -> Result<Consumer> {
    match (backend, stream) {
        (Backend::Cpu, None | Some(-1)) => Ok(Consumer::Host),
        (Backend::Cpu, Some(_)) => Err(invalid("an array on the CPU takes no stream")),
        (_, Some(-1)) => Ok(Consumer::Unknown),
        (_, None) | (Backend::Hip, Some(0)) | (Backend::Cuda, Some(1)) => Ok(Consumer::NullStream),
        (Backend::Cuda, Some(2)) => Ok(Consumer::Stream(2)),
        // No handle lies in the first page of memory.
        (_, Some(handle @ 4096..)) => Ok(Consumer::Stream(handle as usize)),
        (_, Some(other)) => Err(invalid(format!("{other} is no stream on {backend}"))),
    }
}

/// A capsule of `array`, whose consumer's `stream` waits for our work on the array's memory.
#[pyfunction]
pub fn export_capsule<'py>(
    py: Python<'py>,
    array: &Strided,
    stream: Option<isize>,
    versioned: bool,
    copied: bool,
) -> Result<Bound<'py, PyCapsule>> {
    let storage = array.storage()?;
    let backend = storage.device.backend();
    let consumer = consumer(backend, stream)?;
    if !array.writable && !versioned {
        return Err(refuse(
            "a read-only array needs DLPack 1.0, which can say so",
        ));
    }
    let queue = scope::resolve(py, None, &storage.device)?;
    refuse_in_capture(&queue)?;
    let order = match consumer {
        Consumer::NullStream => Order::Before(0),
        Consumer::Stream(handle) => Order::Before(handle),
        Consumer::Host | Consumer::Unknown => Order::Unordered,
    };
    detached(py, || {
        remember(&storage);
        // SAFETY: the protocol has the consumer name a live stream of this device.
        unsafe { hand_over(&queue, &storage, order) }
    })?;
    if consumer == Consumer::Host {
        wait_for(py, &queue)?;
    }
    let loan = Loan {
        queue: scope::default_stream(py, &storage.device)?.queue()?,
        storage,
        consumer,
    };
    let flags = (u64::from(!array.writable) * abi::READ_ONLY) | (u64::from(copied) * abi::COPIED);
    match versioned {
        true => capsule::<Versioned>(py, array, flags, loan),
        false => capsule::<Legacy>(py, array, flags, loan),
    }
}
