//! The copies of ROCm and of the CUDA toolkit, and why each is or is not the one in use.

use std::path::{Path, PathBuf};

use amdrt::diagnosis::Machine;
use amdrt_loader::{Installation as Place, LibraryId};

use crate::Library;
use crate::library::{self, CUDA_TOOLKIT, ROCM, version_in_name};
use crate::record::{known, record};
use crate::system::setting;

pub(crate) const ROCM_OVERRIDE: &str = "AMDRT_ROCM_LIB_DIR";
const CUDA_OVERRIDE: &str = "AMDRT_CUDA_LIB_DIR";

record! {
    /// A copy of ROCm, or of libraries of the CUDA toolkit.
    Installation {
        /// `rocm` or `cuda`.
        stack: &'static str => &'static str,
        /// The folder of its first library, with links resolved.
        path: String => &str,
        /// Its version, from its files.
        version: Option<String> => Option<&str>,
        /// The libraries that it has files of.
        libraries: Vec<&'static str> => &[&'static str],
        /// Each way in which the search reaches it, such as `ROCM_PATH`.
        found_through: Vec<String> => &[String],
        /// Whether amdrt loads a library from it.
        used: bool => bool,
        /// Why, or why not.
        reason: String => &str,
    }
}

impl Installation {
    pub(crate) fn is_rocm(&self) -> bool {
        self.stack == "rocm"
    }

    /// Its version and folder, for a sentence.
    pub(crate) fn label(&self) -> String {
        match &self.version {
            Some(version) => format!("{version} in {}", self.path),
            None => self.path.clone(),
        }
    }

    /// The folder above `lib`, or above Debian's `lib/ARCH`.
    pub(crate) fn prefix(&self) -> &Path {
        let folder: &Path = Path::new(&self.path);
        let is_lib = |part: &&Path| {
            ["lib", "lib64", "bin"]
                .iter()
                .any(|name| part.ends_with(name))
        };
        let lib: Option<&Path> = folder.ancestors().take(2).find(is_lib);
        let prefix: &Path = lib.and_then(Path::parent).unwrap_or(folder);
        // The CUDA toolkit's real folder is `targets/ARCH/lib`.
        let targets: Option<&Path> = prefix.parent().filter(|up| up.ends_with("targets"));
        targets.and_then(Path::parent).unwrap_or(prefix)
    }
}

fn places(machine: &Machine, ids: &[LibraryId]) -> Vec<Place> {
    let variables = (machine.variables.iter()).map(|(name, value)| (name.into(), value.into()));
    Place::list(&machine.root, variables, ids)
}

/// Whether the search for a library meets a file of it.
pub(crate) fn is_in_reach(machine: &Machine, id: LibraryId) -> bool {
    // The others must be in the runtime's installation, so a file elsewhere proves nothing.
    let (runtime, variable): (LibraryId, &str) = match ROCM.contains(&id) {
        true => (LibraryId::Hip, ROCM_OVERRIDE),
        false => (id, CUDA_OVERRIDE),
    };
    places(machine, &[runtime]).first().is_some_and(|first| {
        first.file(id).is_some()
            && (setting(machine, variable).is_none() || first.origin() == variable)
    })
}

/// The installations of both vendors, given what has loaded.
pub(crate) fn list(machine: &Machine, loaded: &[Library]) -> Vec<Installation> {
    let mut all: Vec<Installation> = of_stack(machine, loaded, "rocm", &ROCM, ROCM_OVERRIDE);
    all.extend(of_stack(
        machine,
        loaded,
        "cuda",
        &CUDA_TOOLKIT,
        CUDA_OVERRIDE,
    ));
    all
}

fn of_stack(
    machine: &Machine,
    loaded: &[Library],
    stack: &'static str,
    ids: &[LibraryId],
    variable: &str,
) -> Vec<Installation> {
    let folder_of = |file: &Path| file.parent().unwrap_or(file).display().to_string();
    let mut in_use: Vec<(LibraryId, &Path)> = (ids.iter())
        .filter_map(|&id| Some((id, Path::new(library::find(loaded, id)?.path.as_ref()?))))
        .collect();
    let mut list: Vec<Installation> = Vec::new();
    let mut add = |origin: &str, files: &[(LibraryId, PathBuf)], used: bool| {
        let Some((_, first)) = files.first() else {
            return;
        };
        let path: String = folder_of(first);
        match list.iter_mut().find(|other| other.path == path) {
            Some(same) if same.found_through.iter().any(|way| way == origin) => {}
            Some(same) => same.found_through.push(origin.to_owned()),
            None => list.push(Installation {
                stack,
                path,
                version: version_in_name(first),
                libraries: files.iter().map(|(id, _)| id.name()).collect(),
                found_through: vec![origin.to_owned()],
                used,
                reason: String::new(),
            }),
        }
    };
    for place in places(machine, ids) {
        let files: Vec<(LibraryId, PathBuf)> =
            (ids.iter().filter_map(|&id| Some((id, place.file(id)?)))).collect();
        let before: usize = in_use.len();
        in_use.retain(|(_, file)| files.iter().all(|(_, own)| own.parent() != file.parent()));
        add(place.origin(), &files, in_use.len() < before);
    }
    // A run path or a preloaded library reaches folders that no list shows.
    for (id, file) in in_use {
        add("the system's loader", &[(id, file.to_owned())], true);
    }

    let mut is_later: bool = false;
    for one in &mut list {
        one.version = release(machine, one).or(one.version.take());
        let origin: &str = one.found_through.first().map_or("", String::as_str);
        one.reason = if one.used {
            format!("found through {origin}, and first in the search order to load")
        } else if setting(machine, variable).is_some() && origin != variable {
            format!("{variable} is set, so it is not searched")
        } else if is_later {
            format!("found through {origin}, later in the search order")
        } else if one.is_rocm() && !one.libraries.contains(&LibraryId::Hip.name()) {
            "it has no HIP runtime".to_owned()
        } else if one.is_rocm() {
            "its HIP runtime does not load".to_owned()
        } else {
            "it does not load, or is newer than the driver".to_owned()
        };
        is_later |= one.used;
    }
    list
}

/// The release that the vendor's installer or pip recorded.
fn release(machine: &Machine, installation: &Installation) -> Option<String> {
    // The prefix is a real path already, so it replaces the machine's root.
    let prefix: &Path = installation.prefix();
    if installation.is_rocm() {
        return known(machine.read(prefix.join(".info/version")).lines().next()?);
    }
    let recorded = || {
        let text: String = machine.read(prefix.join("version.json"));
        let parts: serde_json::Value = serde_json::from_str(&text).ok()?;
        known(parts["cuda"]["version"].as_str()?)
    };
    let of_wheel = || {
        machine
            .entries(prefix.ancestors().nth(2)?)
            .iter()
            .find_map(|name| {
                let rest: &str = name.strip_prefix("nvidia_cuda_nvrtc")?;
                known(rest.strip_suffix(".dist-info")?.split_once('-')?.1)
            })
    };
    recorded().or_else(of_wheel)
}
