//! Tells one installation of hiprtc or NVRTC from another, if possible without loading it.
//!
//! Loading either takes far longer than a cache hit. So the cache remembers which files a search
//! found, under a key made of everything that steers the search. While that key and those files
//! are unchanged, the search would end as before.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::code::cache::{Cache, Key};

/// The variables that list folders of libraries.
const FOLDER_LISTS: [&str; 3] = [
    "LD_LIBRARY_PATH",
    "AMDRT_ROCM_LIB_DIR",
    "AMDRT_CUDA_LIB_DIR",
];
const OTHER_VARIABLES: [&str; 10] = [
    "ROCM_PATH",
    "HIP_PATH",
    "CUDA_PATH",
    "CUDA_HOME",
    "PATH",
    "HOME",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "PYTHONUSERBASE",
    "LD_PRELOAD",
];

/// What changes when a toolkit or driver is installed in a standard place.
const STANDARD_PLACES: [&str; 6] = [
    "/etc/ld.so.cache",
    "/opt",
    "/opt/rocm",
    "/opt/rocm/lib",
    "/usr/local",
    "/usr/local/cuda/lib64",
];

/// A compiler that is a shared library.
pub(super) struct Installation {
    /// What the names of its files contain.
    parts: &'static [&'static str],
    /// What the names of the libraries contain that decide which copy of it is used.
    deciders: &'static [&'static str],
    /// The variables that change what it makes.
    variables: &'static [&'static str],
    search: OnceLock<Option<u128>>,
    loaded: OnceLock<u128>,
}

impl Installation {
    pub(super) const fn new(
        parts: &'static [&'static str],
        deciders: &'static [&'static str],
        variables: &'static [&'static str],
    ) -> Self {
        Self {
            parts,
            deciders,
            variables,
            search: OnceLock::new(),
            loaded: OnceLock::new(),
        }
    }

    /// The identity of the library that this process has loaded, or that an earlier one like it did.
    pub(super) fn recall(&self, cache: &Cache) -> Option<u128> {
        if let Some(identity) = self.loaded.get() {
            return Some(self.with_variables(*identity));
        }
        let entry: String = String::from_utf8(cache.get(self.search_key()?)?).ok()?;
        let mut lines = entry.lines();
        let (identity, stamps): (u128, u128) =
            (lines.next()?.parse().ok()?, lines.next()?.parse().ok()?);
        (stamp(lines.map(Path::new)) == stamps).then(|| self.with_variables(identity))
    }

    /// The identity of the library that has been loaded from `path`.
    pub(super) fn identify(&self, cache: &Cache, path: &Path, version: &str) -> u128 {
        self.with_variables(*self.loaded.get_or_init(|| {
            let folder: &Path = path.parent().unwrap_or(path);
            let neighbours = std::fs::read_dir(folder).into_iter().flatten().flatten();
            let mut files: Vec<PathBuf> = neighbours
                .filter(|file| {
                    self.parts
                        .iter()
                        .any(|part| file.file_name().to_string_lossy().contains(part))
                })
                .map(|file| file.path())
                .collect();
            files.sort_unstable();
            files.push(path.to_owned());
            let identity: u128 = Key::default()
                .add(version)
                .add(stamp(files.iter().map(PathBuf::as_path)).to_le_bytes())
                .finish();

            files.push(folder.to_owned());
            let names: Option<Vec<&str>> = files.iter().map(|file| file.to_str()).collect();
            // The key describes the process before the library was loaded, as `recall` sees it.
            if let (Some(Some(key)), Some(names)) = (self.search.get(), names) {
                let stamps: u128 = stamp(names.iter().map(Path::new));
                cache.put(
                    *key,
                    format!("{identity}\n{stamps}\n{}", names.join("\n")).as_bytes(),
                );
            }
            identity
        }))
    }

    fn with_variables(&self, identity: u128) -> u128 {
        Key::default()
            .add(identity.to_le_bytes())
            .add_variables(self.variables)
            .finish()
    }

    /// `None` where the system does not say which libraries the process has loaded.
    fn search_key(&self) -> Option<u128> {
        *self.search.get_or_init(|| {
            let maps: Vec<u8> = std::fs::read("/proc/self/maps").ok()?;
            let maps = String::from_utf8_lossy(&maps);
            let mut loaded: Vec<&str> = maps
                .lines()
                .filter_map(|line| Some(&line[line.find('/')?..]))
                .collect();
            loaded.retain(|file| self.deciders.iter().any(|name| file.contains(name)));
            loaded.sort_unstable();
            loaded.dedup();

            let mut key: Key = Key::default();
            key.add(env!("CARGO_PKG_VERSION"))
                .add_all(self.parts)
                .add_all(&loaded);
            key.add(std::env::current_exe().ok()?.as_os_str().as_encoded_bytes());
            key.add_variables(&FOLDER_LISTS)
                .add_variables(&OTHER_VARIABLES);
            for list in FOLDER_LISTS
                .iter()
                .chain(&OTHER_VARIABLES[..4])
                .filter_map(std::env::var_os)
            {
                for folder in std::env::split_paths(&list)
                    .filter_map(|folder| std::path::absolute(folder).ok())
                {
                    key.add_stamp(&folder)
                        .add_stamp(&folder.join("lib"))
                        .add_stamp(&folder.join("lib64"));
                }
            }
            key.add(stamp(STANDARD_PLACES.iter().chain(&loaded).map(Path::new)).to_le_bytes());
            Some(key.finish())
        })
    }
}

fn stamp<'a>(files: impl Iterator<Item = &'a Path>) -> u128 {
    let mut key: Key = Key::default();
    files.for_each(|file| _ = key.add_stamp(file));
    key.finish()
}
