//! Devices.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use amdrt::{Backend, Device, Properties};

use crate::guard::call;
use crate::handle::{self, Object};
use crate::parameters::{give, required, text};
use crate::status::{AMDRT_ERROR_NOT_FOUND, Failure, Result, amdrt_status};

pub struct amdrt_device_t(Device);

/// A GPU, or the host's processor. Two handles of one device are interchangeable.
pub type amdrt_device = *mut amdrt_device_t;

impl Object for amdrt_device_t {
    const KIND: &'static str = "device";
}

pub(crate) fn get(device: amdrt_device) -> Result<Device> {
    Ok(handle::get(device)?.0.clone())
}

/// An AMD GPU, through ROCm.
pub const AMDRT_DEVICE_HIP: u32 = 1;
/// An NVIDIA GPU, through CUDA.
pub const AMDRT_DEVICE_CUDA: u32 = 2;
/// The host's processor.
pub const AMDRT_DEVICE_CPU: u32 = 3;

/// The fixed facts about a device.
#[repr(C)]
pub struct amdrt_device_info {
    /// The name that amdrt_device_open takes, such as "hip:0".
    pub id: [c_char; 32],
    /// The product's name.
    pub name: [c_char; 256],
    /// What kernels are compiled for, such as "gfx1100".
    pub target: [c_char; 128],
    /// A GPU's place on the bus, such as "0000:03:00.0", or "".
    pub pci_bus_id: [c_char; 32],
    /// An AMDRT_DEVICE_* constant.
    pub backend: u32,
    /// The device's number, as hipSetDevice counts.
    pub ordinal: u32,
    /// How many threads run in step: 32 or 64.
    pub wave_size: u32,
    /// Compute units, multiprocessors or processor cores.
    pub compute_units: u32,
    /// 1 for a GPU that shares the host's memory.
    pub integrated: u32,
    /// The most threads in one block.
    pub max_block_threads: u32,
    /// The most threads along each axis of a block.
    pub max_block: [u32; 3],
    /// The most blocks along each axis of a grid.
    pub max_grid: [u32; 3],
    /// The most shared memory in one block.
    pub max_shared_bytes: usize,
    /// The size of the device's memory.
    pub total_bytes: usize,
    /// Zeros.
    pub reserved: [u64; 16],
}

/// A C string of as many whole characters as fit.
fn field<const N: usize>(text: &str) -> [c_char; N] {
    let fits = |&end: &usize| text.is_char_boundary(end);
    let kept: &[u8] = &text.as_bytes()[..(0..N).rfind(fits).unwrap_or(0)];
    std::array::from_fn(|index| kept.get(index).map_or(0, |&byte| byte as c_char))
}

fn describe(device: &Device) -> amdrt_device_info {
    let properties: &Properties = device.properties();
    amdrt_device_info {
        id: field(&device.to_string()),
        name: field(properties.name()),
        target: field(&properties.target().to_string()),
        pci_bus_id: field(properties.pci_bus_id().unwrap_or("")),
        backend: match device.backend() {
            Backend::Hip => AMDRT_DEVICE_HIP,
            Backend::Cuda => AMDRT_DEVICE_CUDA,
            _ => AMDRT_DEVICE_CPU,
        },
        ordinal: device.ordinal() as u32,
        wave_size: properties.wave_size(),
        compute_units: properties.compute_units(),
        integrated: properties.is_integrated().into(),
        max_block_threads: properties.max_block_threads(),
        max_block: properties.max_block(),
        max_grid: properties.max_grid(),
        max_shared_bytes: properties.max_shared_bytes(),
        total_bytes: properties.total_memory(),
        reserved: [0; 16],
    }
}

/// Opens "cpu", "hip", "hip:N", "cuda" or "cuda:N". A null name is the default device: the one in
/// the environment variable AMDRT_DEVICE, else the first GPU, or the CPU if there is no GPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_device_open(
    name: *const c_char,
    out: Option<&mut MaybeUninit<amdrt_device>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            Ok(amdrt_device_t(match name.is_null() {
                true => Device::new()?,
                // SAFETY: the header asks for a string.
                false => Device::open(unsafe { text("name", name) }?)?,
            }))
        })
    })
}

/// Counts the usable devices: AMD GPUs, then NVIDIA GPUs, and last the CPU.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_device_count(out: Option<&mut MaybeUninit<usize>>) -> amdrt_status {
    call(|| give(out, || Ok(Device::list()?.len())))
}

/// Opens one of the devices that amdrt_device_count counts.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_device_open_index(
    index: usize,
    out: Option<&mut MaybeUninit<amdrt_device>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            let devices: Vec<Device> = Device::list()?;
            let device: &Device = devices.get(index).ok_or_else(|| {
                let message: String = format!("index {index} is past {} devices", devices.len());
                Failure::new(AMDRT_ERROR_NOT_FOUND, message)
            })?;
            Ok(amdrt_device_t(device.clone()))
        })
    })
}

/// Destroys the handle. The device, and all that was made on it, stays usable.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_device_destroy(device: amdrt_device) -> amdrt_status {
    call(|| handle::destroy(device))
}

/// Describes the device.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_device_get_info(
    device: amdrt_device,
    out: Option<&mut MaybeUninit<amdrt_device_info>>,
) -> amdrt_status {
    call(|| {
        let out: &mut MaybeUninit<amdrt_device_info> = required("out", out)?;
        *out = MaybeUninit::zeroed();
        out.write(describe(&get(device)?));
        Ok(())
    })
}

/// The bytes that the driver could still allocate. Memory that pools have cached is not free.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_device_get_free_bytes(
    device: amdrt_device,
    out: Option<&mut MaybeUninit<usize>>,
) -> amdrt_status {
    call(|| give(out, || Ok(get(device)?.free_memory()?)))
}

/// Waits for amdrt's work on all of the device's streams, then frees the objects that were
/// destroyed in use.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_device_synchronize(device: amdrt_device) -> amdrt_status {
    call(|| Ok(get(device)?.synchronize()?))
}

/// Gives all cached memory back to the driver. This can wait for every stream.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_device_trim(device: amdrt_device) -> amdrt_status {
    call(|| Ok(get(device)?.trim()?))
}
