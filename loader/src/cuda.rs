//! Opens NVIDIA's driver, and the toolkit libraries of a major version that the driver can run.
//!
//! Unlike ROCm's, these libraries share nothing but the driver, so each is searched for alone.

use std::ffi::{c_int, c_uint, c_void};
use std::path::Path;

use crate::catalog::{LibraryId, Release, Vendor};
use crate::error::LoadError;
use crate::files;
use crate::host::Host;
use crate::library::Library;
use crate::places::{self, Place};
use crate::search::Search;

pub(crate) fn open_driver(host: &Host) -> Result<Library, LoadError> {
    let mut search: Search = Search::default();
    for place in places::for_cuda_driver(host) {
        // The driver's file has the same name in every release.
        if let Some(library) = search.open_in(&place, LibraryId::Cuda, Release::Cuda13) {
            return Ok(library);
        }
    }
    let advice: &str =
        "Install NVIDIA's driver; in a container, pass the GPU in (`docker run --gpus all`).";
    Err(LoadError::new(
        LibraryId::Cuda,
        advice.to_owned(),
        search.into_attempts(),
    ))
}

pub(crate) fn open_toolkit(
    host: &Host,
    driver: Option<&Library>,
    id: LibraryId,
) -> Result<Library, LoadError> {
    // Each round covers every place. A newer driver runs older libraries, but not the reverse.
    let rounds: &[&[Release]] = match driver.and_then(driver_version) {
        Some(..13_000) => &[&[Release::Cuda12], &[Release::Cuda13]],
        _ => &[&[Release::Cuda13, Release::Cuda12]],
    };
    let places: Vec<Place> = places::for_toolkit(host, Vendor::Nvidia);
    let mut search: Search = Search::default();
    if let Some(library) = rounds
        .iter()
        .find_map(|releases| first(&places, id, releases, &mut search))
    {
        return Ok(library);
    }
    let variable: &str = Vendor::Nvidia.override_variable();
    let advice: String = if host.variable(variable).is_some() {
        format!("{variable} is set, so only its folders were searched.")
    } else {
        format!(
            "Install it for CUDA 12 or 13, or set CUDA_PATH to the toolkit or {variable} to its folder."
        )
    };
    Err(LoadError::new(id, advice, search.into_attempts()))
}

/// The first copy of `id` that opens and is of one of `releases`.
fn first(
    places: &[Place],
    id: LibraryId,
    releases: &[Release],
    search: &mut Search,
) -> Option<Library> {
    let open_needs = |release: Release| {
        for &needed in id.needs() {
            // Only some of the library's functions need it, and they report its absence.
            first(places, needed, &[release], &mut Search::default());
        }
    };
    for place in places {
        for &release in releases {
            if place.folders().is_empty()
                && let Some(library) = search.open_in(place, id, release)
            {
                open_needs(built_for(id, library.path()).unwrap_or(release));
                return Some(library);
            }
            for file in search.candidates(place, id, release) {
                if built_for(id, &file).is_some_and(|built| built != release) {
                    continue;
                }
                open_needs(release);
                if let Some(library) = search.open_file(&file, place, id, release) {
                    return Some(library);
                }
            }
        }
    }
    None
}

/// The CUDA major of a cuDNN or an NCCL, whose file names do not tell: from the record of its
/// wheel, or else from the cuBLAS beside it. Asking would load it, and no other copy could follow.
fn built_for(id: LibraryId, file: &Path) -> Option<Release> {
    let [record_13, record_12]: [&str; 2] = match id {
        LibraryId::Cudnn => ["nvidia_cudnn_cu13-*", "nvidia_cudnn_cu12-*"],
        LibraryId::Nccl => ["nvidia_nccl_cu13-*", "nvidia_nccl_cu12-*"],
        _ => return None,
    };
    let folder: &Path = file.parent()?;
    let site: Option<&Path> = folder.ancestors().nth(3);
    let only = |has: &dyn Fn(Release, &str) -> bool| match (
        has(Release::Cuda13, record_13),
        has(Release::Cuda12, record_12),
    ) {
        (true, false) => Some(Release::Cuda13),
        (false, true) => Some(Release::Cuda12),
        _ => None,
    };
    only(&|_, record| site.is_some_and(|site| !files::matching(site, record).is_empty())).or_else(
        || only(&|release, _| !files::matching(folder, LibraryId::Cublas.file(release)).is_empty()),
    )
}

/// The newest CUDA that the driver runs, as 1000 × major + 10 × minor.
fn driver_version(driver: &Library) -> Option<c_int> {
    type GetVersion = unsafe extern "C" fn(*mut c_int) -> c_uint;
    let address: *mut c_void = driver.symbol("cuDriverGetVersion")?.as_ptr();
    // SAFETY: that is the function's signature in every CUDA release.
    let get_version: GetVersion =
        unsafe { std::mem::transmute::<*mut c_void, GetVersion>(address) };
    let mut version: c_int = 0;
    // SAFETY: `version` is writable, and this function may be called before `cuInit`.
    (unsafe { get_version(&mut version) } == 0).then_some(version)
}
