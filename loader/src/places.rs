//! The search order: where each vendor's libraries may be, best first.

use std::path::{Path, PathBuf};

use crate::catalog::Vendor;
use crate::host::Host;
use crate::{files, python};

/// What [`Place::System`] is called in messages.
pub(crate) const SYSTEM_PATH: &str = "the system's library path";

/// Somewhere to look for a library.
#[derive(Clone)]
pub(crate) enum Place {
    /// Folders that make up one installation.
    Installation(Vec<PathBuf>),
    /// One folder of the loader's path. An installation may be spread over several.
    PathEntry(PathBuf),
    /// Whatever the process has loaded already.
    Process,
    /// Wherever the system's loader finds a bare name: its cache, and the program's run path.
    System,
}

impl Place {
    pub(crate) fn folders(&self) -> &[PathBuf] {
        match self {
            Self::Installation(folders) => folders,
            Self::PathEntry(folder) => std::slice::from_ref(folder),
            Self::Process | Self::System => &[],
        }
    }
}

/// Where the libraries of ROCm or of the CUDA toolkit may be.
pub(crate) fn for_toolkit(host: &Host, vendor: Vendor) -> Vec<Place> {
    match overridden(host, vendor) {
        Some(place) => vec![place],
        None => usual(host, vendor)
            .into_iter()
            .map(|(place, _)| place)
            .collect(),
    }
}

/// The order when there is no override. Each place comes with what puts it there.
pub(crate) fn usual(host: &Host, vendor: Vendor) -> Vec<(Place, &'static str)> {
    let (variables, parent, name): ([&str; 2], &str, &str) = match vendor {
        Vendor::Amd => (["ROCM_PATH", "HIP_PATH"], "opt", "rocm"),
        Vendor::Nvidia => (["CUDA_PATH", "CUDA_HOME"], "usr/local", "cuda"),
    };
    let mut places: Vec<(Place, &str)> = Vec::new();
    if host.is_real {
        places.push((Place::Process, "the process"));
    }
    for variable in variables {
        let prefix: Option<&Path> = host.folder(variable);
        places.extend(prefix.map(|prefix| (under_prefix(prefix), variable)));
    }
    places.extend(loader_path(host).into_iter().map(|place| match place {
        Place::System => (place, SYSTEM_PATH),
        _ if cfg!(windows) => (place, "PATH"),
        _ => (place, "LD_LIBRARY_PATH"),
    }));
    let prefixes: Vec<PathBuf> = if cfg!(windows) {
        program_files(host, vendor)
    } else {
        standard_prefixes(&host.under_root(parent), name)
    };
    for prefix in prefixes {
        // From 7.14, AMD's packages lie one level down, and a minimal set has no links above.
        let cores: Vec<PathBuf> = files::matching(&prefix, "core-*");
        for prefix in [prefix].iter().chain(&cores) {
            places.push((under_prefix(prefix), "a standard prefix"));
        }
    }
    for site in python::site_packages(host) {
        let found = wheels(&site, vendor).into_iter();
        places.extend(found.map(|place| (place, "a pip package")));
    }
    // AMD's driver puts a HIP runtime here, without the libraries that an SDK has beside its own.
    places.extend(system32(host).map(|folder| (Place::PathEntry(folder), "System32")));
    places
}

/// Where NVIDIA's driver may be. It is no part of a toolkit, so the override only comes first.
pub(crate) fn for_cuda_driver(host: &Host) -> Vec<Place> {
    let mut places: Vec<Place> = overridden(host, Vendor::Nvidia).into_iter().collect();
    if cfg!(windows) {
        places.extend(system32(host).map(Place::PathEntry));
    } else {
        // The system's loader reads `LD_LIBRARY_PATH` too, and prefers a driver already loaded.
        places.extend(if host.is_real {
            vec![Place::System]
        } else {
            Vec::new()
        });
        places.extend(
            host.folders("LD_LIBRARY_PATH")
                .into_iter()
                .map(Place::PathEntry),
        );
        places.push(Place::PathEntry(host.under_root("usr/lib/wsl/lib")));
    }
    places
}

/// The folders that the user chose. Relative ones count, since they were asked for by name.
pub(crate) fn overridden(host: &Host, vendor: Vendor) -> Option<Place> {
    let list = std::env::split_paths(host.variable(vendor.override_variable())?);
    Some(Place::Installation(
        list.filter_map(|folder| std::path::absolute(folder).ok())
            .collect(),
    ))
}

/// The folders that the system would search for a bare name, without the current one.
pub(crate) fn loader_path(host: &Host) -> Vec<Place> {
    let mut folders: Vec<PathBuf> = Vec::new();
    if cfg!(windows) {
        let program: Option<PathBuf> = std::env::current_exe().ok().filter(|_| host.is_real);
        folders.extend(
            program
                .as_deref()
                .and_then(Path::parent)
                .map(Path::to_owned),
        );
        folders.extend(host.folders("PATH"));
        let system: Option<PathBuf> = system32(host).map(|folder| files::real_path(&folder));
        folders.retain(|folder| Some(files::real_path(folder)) != system);
    } else {
        folders.extend(host.folders("LD_LIBRARY_PATH"));
    }
    let mut places: Vec<Place> = folders.into_iter().map(Place::PathEntry).collect();
    if host.is_real && !cfg!(windows) {
        places.push(Place::System);
    }
    places
}

fn system32(host: &Host) -> Option<PathBuf> {
    host.folder("SystemRoot")
        .filter(|_| cfg!(windows))
        .map(|root| root.join("System32"))
}

/// `parent/name`, which is the administrator's choice, then `parent/name*` newest first.
fn standard_prefixes(parent: &Path, name: &str) -> Vec<PathBuf> {
    let default: PathBuf = parent.join(name);
    let others: Vec<PathBuf> = files::matching(parent, &format!("{name}*"));
    let mut prefixes: Vec<PathBuf> = vec![default.clone()];
    prefixes.extend(others.into_iter().filter(|prefix| *prefix != default));
    prefixes
}

fn program_files(host: &Host, vendor: Vendor) -> Vec<PathBuf> {
    let parent: &str = match vendor {
        Vendor::Amd => r"AMD\ROCm",
        Vendor::Nvidia => r"NVIDIA GPU Computing Toolkit\CUDA",
    };
    let programs: Option<&Path> = host.folder("ProgramFiles");
    programs
        .map(|folder| files::matching(&folder.join(parent), "*"))
        .unwrap_or_default()
}

/// The library folders of an installation prefix; the usual one if it has none, for the error.
fn under_prefix(prefix: &Path) -> Place {
    let multiarch: String = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
    let names: &[&str] = if cfg!(windows) {
        &["bin", r"bin\x64"]
    } else {
        &["lib", "lib64", &multiarch]
    };
    let mut folders: Vec<PathBuf> = names.iter().map(|name| prefix.join(name)).collect();
    if folders.iter().any(|folder| folder.is_dir()) {
        folders.retain(|folder| folder.is_dir());
    } else {
        folders.truncate(1);
    }
    Place::Installation(folders)
}

/// The installations that pip can leave in one `site-packages`.
fn wheels(site: &Path, vendor: Vendor) -> Vec<Place> {
    let packages: Vec<PathBuf> = match vendor {
        Vendor::Amd => ["_rocm_sdk_core", "_rocm_sdk_libraries*"]
            .iter()
            .flat_map(|pattern| files::matching(site, pattern))
            .collect(),
        Vendor::Nvidia => files::matching(&site.join("nvidia"), "*"),
    };
    let names: &[&str] = if cfg!(windows) {
        &["bin", r"bin\x86_64"]
    } else {
        &["lib"]
    };
    let own: Vec<PathBuf> = packages
        .iter()
        .flat_map(|package| names.iter().map(|name| package.join(name)))
        .collect();

    let mut places: Vec<Place> = Vec::new();
    for mut folders in [own, vec![site.join("torch").join("lib")]] {
        folders.retain(|folder| folder.is_dir());
        if !folders.is_empty() {
            places.push(Place::Installation(folders));
        }
    }
    places
}
