//! Whether each vendor library loads, from where, and at what version.

use std::io;
use std::path::Path;

use amdrt::diagnosis::Machine;
use amdrt_loader::LibraryId::{self, *};
use serde::Serialize;

use crate::Finding;
use crate::record::{known, record};
use crate::toolchain::installations;
use crate::worker::{Fault, Loaded, REINSTALL, Task, Worker};

/// Each vendor's runtime comes first, and each library after those that it needs.
pub(crate) const ROCM: [LibraryId; 6] = [Hip, Hiprtc, Rocblas, Rocfft, Miopen, Rccl];
pub(crate) const CUDA: [LibraryId; 6] = [Cuda, Nvrtc, Cublas, Cufft, Cudnn, Nccl];
/// What makes a folder a CUDA installation. The driver and NCCL are installed apart.
pub(crate) const CUDA_TOOLKIT: [LibraryId; 4] = [Nvrtc, Cublas, Cufft, Cudnn];

/// What came of loading a library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// It loaded.
    Loaded,
    /// It is not installed where amdrt looks.
    Missing,
    /// Its file is there, and does not load.
    Broken,
    /// It ended the process.
    Crashed,
    /// It passed the time limit.
    Hung,
    /// A library that it needs crashed or hung.
    NotTried,
}

record! {
    /// A vendor's library.
    Library {
        /// Its name, such as `rocBLAS`.
        name: &'static str => &'static str,
        /// Whether it loaded.
        state: State => State,
        /// The file that loaded.
        path: Option<String> => Option<&str>,
        /// Its version. For the CUDA driver, that is the newest CUDA that it runs.
        version: Option<String> => Option<&str>,
        /// Why it did not load.
        detail: Option<String> => Option<&str>,
        /// Whether it works on each of its vendor's usable chips. Only a diagnosis fills this in.
        support: Vec<Support> => &[Support],
    }
}

record! {
    /// Whether a library works on a chip.
    Support {
        /// The target that the runtime reports, such as `gfx1100`.
        target: String => &str,
        /// The answer, or `None` if it cannot be known.
        supported: Option<bool> => Option<bool>,
        /// How that is known.
        evidence: String => &str,
    }
}

impl Library {
    pub(crate) fn new(id: LibraryId, state: State) -> Self {
        Self {
            name: id.name(),
            state,
            path: None,
            version: None,
            detail: None,
            support: Vec::new(),
        }
    }

    /// Whether using the library would crash or hang.
    pub(crate) fn is_fatal(&self) -> bool {
        matches!(self.state, State::Crashed | State::Hung | State::NotTried)
    }
}

pub(crate) fn find(libraries: &[Library], id: LibraryId) -> Option<&Library> {
    libraries.iter().find(|library| library.name == id.name())
}

/// Loads each of `ids`, and adds it to `libraries`. A crash or a hang goes to `findings`.
pub(crate) fn probe(
    machine: &Machine,
    worker: &mut Worker<'_>,
    ids: &[LibraryId],
    libraries: &mut Vec<Library>,
    findings: &mut Vec<Finding>,
) -> io::Result<()> {
    for &id in ids {
        // The loader opens a vendor's runtime before any of its other libraries.
        let runtime: LibraryId = if ROCM.contains(&id) { Hip } else { Cuda };
        let obstacle: Option<&Library> = ([runtime].iter().chain(id.needs()))
            .filter_map(|&needed| find(libraries, needed))
            .find(|needed| needed.is_fatal());
        let mut library: Library = Library::new(id, State::NotTried);
        if let Some(obstacle) = obstacle {
            library.detail = Some(format!("it needs {}", obstacle.name));
        } else if let Err(fault) = load(machine, worker, id, &mut library)? {
            library.state = match fault.hung {
                true => State::Hung,
                false => State::Crashed,
            };
            findings.push(fault.blame(id.name(), REINSTALL));
            library.detail = Some(fault.what);
        }
        libraries.push(library);
    }
    Ok(())
}

fn load(
    machine: &Machine,
    worker: &mut Worker<'_>,
    id: LibraryId,
    library: &mut Library,
) -> io::Result<Result<(), Fault>> {
    let name: &str = id.name();
    let path: String = match worker.ask(&format!("loading {name}"), &Task::Load(name.into()))? {
        Err(fault) => return Ok(Err(fault)),
        Ok(Loaded::From(path)) => path,
        Ok(Loaded::Not { message, refused }) => {
            let refused: Option<String> = known(refused.join("\n"));
            let present: bool = refused.is_some() || installations::is_in_reach(machine, id);
            library.state = match present {
                true => State::Broken,
                false => State::Missing,
            };
            library.detail = refused.or(Some(message));
            return Ok(Ok(()));
        }
    };
    library.state = State::Loaded;
    library.version = version_in_name(Path::new(&path));
    library.path = Some(path);
    let doing: String = format!("asking {name} for its version");
    let told: Result<Option<String>, Fault> = worker.ask(&doing, &Task::Version(name.into()))?;
    Ok(told.map(|told| library.version = told.or(library.version.take())))
}

/// The version in a name such as `libhiprtc.so.7.2.53211`. A shorter one numbers the interface only.
pub(crate) fn version_in_name(file: &Path) -> Option<String> {
    let (_, version) = file.file_name()?.to_str()?.split_once(".so.")?;
    (version.split('.').count() > 2).then(|| version.to_owned())
}
