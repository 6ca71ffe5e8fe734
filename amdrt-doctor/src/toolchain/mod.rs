//! The installations and compilers on a machine, and which would be used.

pub(crate) mod compilers;
pub(crate) mod installations;
pub(crate) mod mixing;

use std::io;

use amdrt::diagnosis::Machine;
use amdrt_loader::LibraryId::{self, Hip, Hiprtc};

use crate::library::{self, CUDA_TOOLKIT};
use crate::record::record;
use crate::worker::Worker;
use crate::{Finding, Library, finding};
pub use compilers::Compiler;
pub use installations::Installation;

record! {
    /// The report of [`Doctor::toolchain`](crate::Doctor::toolchain).
    Toolchain {
        /// Whether no finding is a problem.
        healthy: bool => bool,
        /// ROCm's installations and then CUDA's, in the order of the search.
        installations: Vec<Installation> => &[Installation],
        /// The compilers. One that is nowhere to be found has an entry without a path.
        compilers: Vec<Compiler> => &[Compiler],
        /// Crashes, hangs and mixed installations.
        findings: Vec<Finding> => &[Finding],
    }
}

pub(crate) fn run(machine: &Machine, worker: &mut Worker<'_>) -> io::Result<Toolchain> {
    let (mut libraries, mut findings): (Vec<Library>, Vec<Finding>) = Default::default();
    let ids: Vec<LibraryId> = [Hip, Hiprtc, LibraryId::Cuda]
        .into_iter()
        .chain(CUDA_TOOLKIT)
        .collect();
    library::probe(machine, worker, &ids, &mut libraries, &mut findings)?;
    let installations: Vec<Installation> = installations::list(machine, &libraries);
    findings.extend(mixing::examine(machine, worker, &installations)?);
    let compilers: Vec<Compiler> =
        compilers::list(machine, worker, &libraries, &installations, &mut findings)?;
    findings.extend(mixing::stray_hipcc(&compilers, &libraries));
    findings.extend(worker.finish());
    Ok(Toolchain {
        healthy: finding::rank(&mut findings),
        installations,
        compilers,
        findings,
    })
}
