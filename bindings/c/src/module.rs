//! Compiling and loading device code.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use amdrt::{Binary, Device, Module, Source};

use crate::buffer::{amdrt_buffer, amdrt_buffer_t};
use crate::device::{self, amdrt_device};
use crate::guard::call;
use crate::handle::{self, Object};
use crate::parameters::{as_path, check_reserved, slice, string, strings, text, utf8};
use crate::status::{AMDRT_ERROR_INVALID_BINARY, Failure, Result, amdrt_status};

/// What [`Binary`] reads. Larger code is refused before it is copied.
const MAX_CODE_BYTES: usize = 1 << 30;

pub struct amdrt_module_t(pub(crate) Module);

/// Kernels and variables, loaded on one device. Its code is trusted: on the CPU it runs inside your
/// process.
pub type amdrt_module = *mut amdrt_module_t;

impl Object for amdrt_module_t {
    const KIND: &'static str = "module";
}

/// The options of a compilation. Each list is null, or an array of strings that ends in NULL.
#[repr(C)]
pub struct amdrt_compile_options {
    /// Macros, as "NAME=VALUE", or "NAME" for the value 1.
    pub defines: *const *const c_char,
    /// Folders to search for headers.
    pub include_dirs: *const *const c_char,
    /// Instances of kernel templates to compile, such as `scale<float>`. That is also their name.
    pub instances: *const *const c_char,
    /// Arguments for the device's compiler.
    pub flags: *const *const c_char,
    /// Not 0 to trade floating-point accuracy for speed.
    pub fast_math: u32,
    /// Not 0 to compile for a debugger.
    pub debug: u32,
    /// Zeros.
    pub reserved: [u64; 8],
}

/// # Safety
///
/// The options' lists are as the header asks, and the source is trusted.
unsafe fn compile(
    device: &Device,
    mut source: Source,
    options: Option<&amdrt_compile_options>,
) -> Result<amdrt_module_t> {
    if let Some(options) = options {
        check_reserved(&options.reserved)?;
        // SAFETY: the caller's promise.
        let list = |name: &str, list: *const *const c_char| unsafe { strings(name, list) };
        for define in list("defines", options.defines)? {
            let define: &str = utf8("defines", define)?;
            let (name, value): (&str, &str) = define.split_once('=').unwrap_or((define, "1"));
            source = source.define(name, value);
        }
        for dir in list("include_dirs", options.include_dirs)? {
            source = source.include_dir(as_path(dir));
        }
        for instance in list("instances", options.instances)? {
            source = source.instantiate(utf8("instances", instance)?);
        }
        for flag in list("flags", options.flags)? {
            source = source.option(utf8("flags", flag)?);
        }
        source = source
            .fast_math(options.fast_math != 0)
            .debug(options.debug != 0);
    }
    // SAFETY: the caller's promise.
    Ok(amdrt_module_t(unsafe { Module::compile(device, &source) }?))
}

/// Compiles at most 64 MiB of HIP C++, or finds it in the disk cache, and loads it. Messages call
/// it `name`. A name that ends in ".cu" makes it CUDA device code, and ".ptx" makes it PTX.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_module_compile(
    device: amdrt_device,
    name: *const c_char,
    source: *const c_char,
    options: Option<&amdrt_compile_options>,
    out: Option<&mut MaybeUninit<amdrt_module>>,
) -> amdrt_status {
    call(|| {
        // SAFETY: the header asks for strings, lists of them, and trusted code.
        handle::create(out, || unsafe {
            let source: Source = Source::new(text("name", name)?, text("source", source)?);
            compile(&device::get(device)?, source, options)
        })
    })
}

/// As amdrt_module_compile, for a file. Its folder is searched for headers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_module_compile_file(
    device: amdrt_device,
    path: *const c_char,
    options: Option<&amdrt_compile_options>,
    out: Option<&mut MaybeUninit<amdrt_module>>,
) -> amdrt_status {
    call(|| {
        // SAFETY: the header asks for a string, lists of them, and trusted code.
        handle::create(out, || unsafe {
            let device: Device = device::get(device)?;
            compile(
                &device,
                Source::from_file(as_path(string("path", path)?))?,
                options,
            )
        })
    })
}

/// Loads a copy of at most 1 GiB of compiled code: what `amdrt compile` wrote, an AMD code object
/// or bundle, a cubin, a fat binary or PTX.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_module_load(
    device: amdrt_device,
    code: *const c_void,
    bytes: usize,
    out: Option<&mut MaybeUninit<amdrt_module>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            let device: Device = device::get(device)?;
            if bytes > MAX_CODE_BYTES {
                let message: String = format!("code has at most 1 GiB, not {bytes} bytes");
                return Err(Failure::new(AMDRT_ERROR_INVALID_BINARY, message));
            }
            // SAFETY: the header asks for that many bytes of trusted code.
            unsafe {
                let binary: Binary = Binary::from_bytes(slice::<u8>("code", code.cast(), bytes)?)?;
                Ok(amdrt_module_t(Module::load(&device, &binary)?))
            }
        })
    })
}

/// As amdrt_module_load, for a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_module_load_file(
    device: amdrt_device,
    path: *const c_char,
    out: Option<&mut MaybeUninit<amdrt_module>>,
) -> amdrt_status {
    call(|| {
        // SAFETY: the header asks for a string, and for trusted code.
        handle::create(out, || unsafe {
            let device: Device = device::get(device)?;
            let binary: Binary = Binary::from_file(as_path(string("path", path)?))?;
            Ok(amdrt_module_t(Module::load(&device, &binary)?))
        })
    })
}

/// Destroys the handle. The code stays loaded for its kernels, variables, graphs and queued work.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_module_destroy(module: amdrt_module) -> amdrt_status {
    call(|| handle::destroy(module))
}

/// Makes a buffer over a `__device__` or `__constant__` variable. Work on it is ordered against the
/// module's launches. A variable has one such buffer at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_buffer_open_global(
    module: amdrt_module,
    name: *const c_char,
    out: Option<&mut MaybeUninit<amdrt_buffer>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            // SAFETY: the header asks for a string.
            let name: &str = unsafe { text("name", name) }?;
            Ok(amdrt_buffer_t::new(handle::get(module)?.0.global(name)?))
        })
    })
}
