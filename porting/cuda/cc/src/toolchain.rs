//! Finds ROCm's clang, and the two libraries that a program needs.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use amdrt_loader::{Installation, LibraryId};

use crate::error::{Error, Result};

const LIBRARY: &str = "libamdrt_cuda.so";

/// amdrt's CUDA library: beside the executable, or where an installer or cargo puts it.
pub(crate) fn library() -> Result<PathBuf> {
    let program: PathBuf = env::current_exe().map_err(Error::cannot("find", "amdrt".as_ref()))?;
    let home: &Path = program.parent().unwrap_or(&program);
    let mut places = ["", "../lib", "deps"].iter().map(|place| home.join(place));
    let found = places.find(|folder| folder.join(LIBRARY).is_file());
    let found = found.and_then(|folder| folder.canonicalize().ok());
    found.map(|folder| folder.join(LIBRARY)).ok_or_else(|| {
        Error::new(format!(
            "{LIBRARY} is not in {} or its ../lib, and `cargo install` cannot bring it; in amdrt's \
             source tree, `cargo xtask install PREFIX` installs the command with it",
            home.display()
        ))
    })
}

/// The HIP runtime that amdrt's library will open.
fn hip() -> Option<PathBuf> {
    let found: Vec<Installation> =
        Installation::list(Path::new("/"), env::vars_os(), &[LibraryId::Hip]);
    found.first()?.file(LibraryId::Hip)
}

/// The linker's arguments for both libraries, with the paths that find them at run time.
pub(crate) fn link_arguments() -> Result<Vec<OsString>> {
    let missing = || Error::new("ROCm's libamdhip64 was not found; `amdrt doctor` says what to do");
    let (library, hip): (PathBuf, PathBuf) = (library()?, hip().ok_or_else(missing)?);
    let mut search: OsString = "-L".into();
    search.push(library.parent().unwrap_or(&library));
    let mut arguments: Vec<OsString> = vec![search, "-lamdrt_cuda".into(), hip.clone().into()];
    // The system's own folders would get ahead of the program's choices for other libraries.
    let system = |folder: &Path| {
        folder.ends_with("x86_64-linux-gnu")
            || ["/usr/lib64", "/usr/lib"].map(Path::new).contains(&folder)
    };
    let folders = [
        library.parent(),
        hip.parent().filter(|folder| !system(folder)),
    ];
    for folder in folders.into_iter().flatten() {
        arguments.extend(["-Xlinker", "-rpath", "-Xlinker"].map(OsString::from));
        arguments.push(folder.into());
    }
    Ok(arguments)
}

/// The folder of ROCm's clang: the one that `HIP_CLANG_PATH` names, the one in the HIP runtime's
/// installation, or the one that `hipconfig` knows.
pub(crate) fn clang_folder() -> Result<PathBuf> {
    let has_clang = |folder: &PathBuf| folder.join("clang++").is_file();
    if let Some(chosen) = env::var_os("HIP_CLANG_PATH").filter(|value| !value.is_empty()) {
        let absent = || {
            Error::new(format!(
                "HIP_CLANG_PATH ({}) has no clang++",
                chosen.display()
            ))
        };
        return Some(PathBuf::from(&chosen))
            .filter(has_clang)
            .ok_or_else(absent);
    }
    let beside = || -> Option<PathBuf> {
        let lib: PathBuf = hip()?.parent()?.into();
        let places: [&str; 3] = ["llvm/bin", "../llvm/bin", "rocm/llvm/bin"];
        places.iter().map(|place| lib.join(place)).find(has_clang)
    };
    let asked = || -> Option<PathBuf> {
        let answer: Output = Command::new("hipconfig")
            .arg("--hipclangpath")
            .output()
            .ok()?;
        Some(PathBuf::from(str::from_utf8(&answer.stdout).ok()?.trim()))
            .filter(|folder| folder.is_absolute() && has_clang(folder))
    };
    beside().or_else(asked).ok_or_else(|| {
        Error::new(
            "ROCm's clang was not found; install the package hipcc, or name clang's folder in HIP_CLANG_PATH",
        )
    })
}

/// The folder of GCC's `omp.h`, if that is the only one that clang knows.
pub(crate) fn gcc_openmp_headers(clang: &Path) -> Option<PathBuf> {
    let mut command: Command = Command::new(clang.join("clang"));
    let answer: Output = command
        .arg("-print-file-name=include/omp.h")
        .output()
        .ok()?;
    let header: &Path = str::from_utf8(&answer.stdout).ok()?.trim().as_ref();
    let from_gcc: bool = header.iter().any(|part| part == "gcc");
    Some(header.parent().filter(|_| from_gcc)?.into())
}
