//! The check `symbols`: the installed libraries against their headers, in both directions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::headers::{self, Declared};
use super::work::Work;
use crate::install;

const CUDA_INCLUDE: &str = "porting/cuda/cc/include";
/// Those that declare functions of the library. The others hold types and device code.
const CUDA_HEADERS: [&str; 7] = [
    "cuda.h",
    "cuda_runtime_api.h",
    "cuda_profiler_api.h",
    "nvrtc.h",
    "cublas_v2.h",
    "cufft.h",
    "cufftXt.h",
];

pub fn check(work: &Work) -> Result<String> {
    let mut problems: Vec<String> = Vec::new();

    let prefix: &Path = work.c()?;
    let mut declared: Declared = Declared::default();
    declared.read(work, &prefix.join("include"), &["amdrt.h"], &[])?;
    let c: BTreeSet<String> = exports(work, &prefix.join("lib/libamdrt.so"))?;
    for name in declared.symbols.difference(&c) {
        problems.push(format!(
            "amdrt.h declares {name}, which libamdrt.so does not export"
        ));
    }
    for name in c.difference(&declared.symbols) {
        problems.push(format!(
            "libamdrt.so exports {name}, which amdrt.h does not declare"
        ));
    }

    let include: PathBuf = work.tree.join(CUDA_INCLUDE);
    let mut declared: Declared = Declared::default();
    for options in [&[][..], &["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]] {
        declared.read(work, &include, &CUDA_HEADERS, options)?;
    }
    let cuda: BTreeSet<String> = exports(work, &work.cli()?.join(install::LIBRARY))?;
    for name in declared.symbols.difference(&cuda) {
        problems.push(format!(
            "a CUDA header declares {name}, which libamdrt_cuda.so does not export"
        ));
    }
    // Programs that NVIDIA's headers built also link to a function's other versions, and look up
    // functions that ours refuse.
    let known: BTreeSet<&str> = (declared.symbols.union(&declared.refused))
        .map(|name| unversioned(name))
        .collect();
    for name in cuda
        .iter()
        .filter(|name| !known.contains(unversioned(name)))
    {
        problems.push(format!(
            "libamdrt_cuda.so exports {name}, which no CUDA header declares"
        ));
    }

    super::refuse(&problems)?;
    Ok(format!(
        "{} of libamdrt.so and {} of libamdrt_cuda.so match their headers",
        c.len(),
        cuda.len()
    ))
}

fn exports(work: &Work, library: &Path) -> Result<BTreeSet<String>> {
    let names: BTreeSet<String> = headers::defined(work, library, &["--dynamic"])?;
    ensure!(!names.is_empty(), "{} exports nothing", library.display());
    Ok(names)
}

/// `cuMemAlloc` for `cuMemAlloc_v2`. The forms for a thread's own stream count as versions.
fn unversioned(name: &str) -> &str {
    let name: &str = name.trim_end_matches("_ptsz").trim_end_matches("_ptds");
    match name.rsplit_once("_v") {
        Some((stem, version)) if version.parse::<u8>().is_ok() => stem,
        _ => name,
    }
}
