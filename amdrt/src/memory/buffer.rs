//! Owned device memory.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::sync::Arc;

use bytemuck::Pod;

use super::{Allocation, View, ViewMut, byte_size};
use crate::interop::DevicePtr;
use crate::track::{Release, Resource};
use crate::{Device, Error, Result, Stream};

/// An array in a device's memory.
///
/// Elements are any [`Pod`] type: numbers, arrays of them, and your own `#[repr(C)]` structs that
/// derive it. Any stream of the device may use a buffer, and the runtime orders those uses. It
/// may be dropped while work on it is pending; that neither blocks nor calls the driver.
///
/// ```
/// let stream = amdrt::Device::new()?.stream()?;
/// let mut buffer = stream.upload(&[1u32, 2, 3, 4])?;
/// stream.fill(buffer.slice_mut(2..)?, 9)?;
/// assert_eq!(stream.download(&buffer)?, [1, 2, 9, 9]);
/// # Ok::<(), amdrt::Error>(())
/// ```
pub struct DeviceBuffer<T> {
    pub(crate) resource: Arc<Resource>,
    pub(crate) address: usize,
    len: usize,
    /// For a module's global: while this lives, the module hands out no second buffer over it.
    _lease: Option<Arc<()>>,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> DeviceBuffer<T> {
    pub(crate) fn over(allocation: Allocation, len: usize, lease: Option<Arc<()>>) -> Self {
        Self {
            resource: allocation.resource,
            address: allocation.address,
            len,
            _lease: lease,
            element: PhantomData,
        }
    }

    /// Adopts memory that other code allocated.
    ///
    /// amdrt never frees it. It drops `owner` instead, some time after the buffer has been
    /// dropped and its work has finished, and at the latest in [`Device::synchronize`].
    ///
    /// # Safety
    ///
    /// `ptr` points to `len` initialised elements in `device`'s memory, which are writable if any
    /// work writes them, and they stay valid until `owner` is dropped. Until then no Rust reference
    /// covers any of them, and other code touches them only from [`Stream::enqueue`] with this
    /// buffer declared, or while none of amdrt's work on them is pending.
    ///
    /// amdrt does not know when two buffers overlap. If another one covers some of these elements,
    /// you keep every write of them apart from each use through the other buffer: the two are
    /// not in one call, and one is ordered behind the other, in replays of graphs too.
    pub unsafe fn from_raw(
        device: &Device,
        ptr: *mut T,
        len: usize,
        owner: impl Send + Sync + 'static,
    ) -> Result<Self> {
        let bytes = byte_size::<T>(len)?;
        let address = match ptr as usize {
            0 if bytes == 0 => align_of::<T>(),
            address => address,
        };
        if address == 0 || address % align_of::<T>() != 0 || address.checked_add(bytes).is_none() {
            return Err(Error::invalid(format!(
                "{ptr:p} cannot be the address of {len} elements aligned to {} bytes",
                align_of::<T>()
            )));
        }
        device.0.make_room_to_retire();
        let resource = Resource::unused(device.0, Release::Retire(Box::new(owner)));
        Ok(Self::over(Allocation { resource, address }, len, None))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that holds the memory.
    pub fn device(&self) -> Device {
        Device(self.resource.device)
    }

    /// Borrows the whole buffer for reading.
    #[inline]
    pub fn view(&self) -> View<'_, T> {
        View::new(&self.resource, self.address, self.len)
    }

    /// Borrows the whole buffer for writing.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::new(self.view())
    }

    /// Borrows a range of elements for reading.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.view().slice(range)
    }

    /// Borrows a range of elements for writing.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.view_mut().into_slice(range)
    }

    /// Borrows the elements before `mid`, and those from it on, for writing.
    pub fn split_at_mut(&mut self, mid: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
        self.view_mut().split_at(mid)
    }

    /// The memory's address, for other libraries. See [`View::device_ptr`].
    pub fn device_ptr(&self) -> DevicePtr<T> {
        self.view().device_ptr()
    }
}

impl<T> fmt::Debug for DeviceBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, device) = (std::any::type_name::<T>(), self.resource.device);
        write!(f, "DeviceBuffer<{element}>({} on {device})", self.len)
    }
}

/// Allocation.
impl Stream {
    /// Allocates `len` elements whose bytes are all zero.
    ///
    /// In a capture the buffer is zeroed at once, and again by every replay.
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<DeviceBuffer<T>> {
        self.filled(len, T::zeroed())
    }

    /// Allocates `len` copies of `value`.
    ///
    /// In a capture the buffer is filled at once, and again by every replay.
    pub fn filled<T: Pod>(&self, len: usize, value: T) -> Result<DeviceBuffer<T>> {
        // SAFETY: it is filled before anything reads it.
        let mut buffer = unsafe { self.uninit(len) }?;
        if self.is_capturing() {
            self.outside_capture().fill(&mut buffer, value)?;
        }
        self.fill(&mut buffer, value)?;
        Ok(buffer)
    }

    /// Allocates `len` elements and leaves in them whatever the memory last held.
    ///
    /// # Safety
    ///
    /// Every element is written before it is read.
    #[inline]
    pub unsafe fn uninit<T: Pod>(&self, len: usize) -> Result<DeviceBuffer<T>> {
        let bytes = byte_size::<T>(len)?;
        let allocation = self.pool.allocate(bytes, Some(self.home_timeline()))?;
        Ok(DeviceBuffer::over(allocation, len, None))
    }
}
