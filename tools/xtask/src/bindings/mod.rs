//! `cargo xtask bindings`: from vendors' headers to the committed files of the raw crates.
//!
//! For each library, `bindgen` reads what the allow-list names from both majors' headers. The two
//! results are compared, merged and written in the compact form of `amdrt_loader`'s macros.

mod allow_list;
mod bindgen;
mod compare;
mod emit;
mod model;
mod parse;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use allow_list::AllowList;
use model::Model;

/// What the command line asked for.
#[derive(Default)]
pub struct Options {
    pub check: bool,
    pub rocm: Headers,
    pub cuda: Headers,
}

/// The header folders of a vendor's two supported majors.
#[derive(Default)]
pub struct Headers {
    pub newer: Vec<PathBuf>,
    pub older: Vec<PathBuf>,
}

/// One raw crate.
struct Vendor {
    name: &'static str,
    folder: &'static str,
    /// The first defines the types that the others share. `NAME_full` comes after `NAME`.
    modules: &'static [&'static str],
    newer: u32,
    older: u32,
    /// C text that comes before a library's headers, and defines `AMDRT_MAJOR`.
    prelude: &'static str,
}

const ROCM: Vendor = Vendor {
    name: "ROCm",
    folder: "hip-sys",
    modules: &[
        "hip",
        "hiprtc",
        "rocblas",
        "rocfft",
        "miopen",
        "rccl",
        "hip_full",
        "hiprtc_full",
        "rocblas_full",
    ],
    newer: 7,
    older: 6,
    prelude: "#define __HIP_PLATFORM_AMD__\n#include <hip/hip_version.h>\n#define AMDRT_MAJOR HIP_VERSION_MAJOR",
};

const CUDA: Vendor = Vendor {
    name: "CUDA",
    folder: "cuda-sys",
    modules: &["cuda", "nvrtc", "cublas", "cufft", "cudnn", "nccl"],
    newer: 13,
    older: 12,
    prelude: "#include <cuda.h>\n#define AMDRT_MAJOR (CUDA_VERSION / 1000)",
};

/// Regenerates or checks the crate of each vendor whose headers were given.
pub fn run(options: &Options) -> Result<()> {
    let root: &Path = &crate::process::workspace_root()?;
    let mut problems: Vec<String> = Vec::new();
    for (vendor, headers) in [(&ROCM, &options.rocm), (&CUDA, &options.cuda)] {
        if headers.newer.is_empty() {
            println!("{}: skipped, since its headers were not given", vendor.name);
            continue;
        }
        let (files, differences) = generate(root, vendor, headers)?;
        for (file, text) in files {
            let path: PathBuf = root.join(&file);
            if !options.check {
                fs::write(&path, text).with_context(|| format!("writing {file}"))?;
            } else if fs::read_to_string(&path).ok() != Some(text) {
                problems.push(format!("{file} is not what the headers give"));
            }
        }
        let file: String = format!("{}/differences.txt", vendor.folder);
        let declared: String =
            fs::read_to_string(root.join(&file)).with_context(|| format!("reading {file}"))?;
        let unsettled: Vec<String> = compare::against_declared(&differences, &declared);
        problems.extend(unsettled.iter().map(|problem| format!("{file} {problem}")));
        println!(
            "{} {} and {}: {} differences",
            vendor.name,
            vendor.older,
            vendor.newer,
            differences.len()
        );
    }
    ensure!(
        problems.is_empty(),
        "the bindings and the headers disagree:\n{}",
        problems.join("\n")
    );
    Ok(())
}

/// The text of each generated file by its path, and the differences between the majors.
fn generate(
    root: &Path,
    vendor: &Vendor,
    headers: &Headers,
) -> Result<(BTreeMap<String, String>, Vec<String>)> {
    let mut files: BTreeMap<String, String> = BTreeMap::new();
    let mut differences: Vec<String> = Vec::new();
    let mut owners: BTreeMap<String, &str> = BTreeMap::new();
    for &module in vendor.modules {
        let list_file: String = format!("tools/xtask/allow/{module}.txt");
        let library: &str = emit::library(module);
        let mut text: String =
            fs::read_to_string(root.join(&list_file)).context(list_file.clone())?;
        if library != module {
            text += &fs::read_to_string(root.join(format!("tools/xtask/allow/{library}.txt")))?;
        }
        let list: AllowList = AllowList::parse(&text).context(list_file.clone())?;
        let read = |major: u32, folders: &[PathBuf]| -> Result<Model> {
            bindgen::run(&list, vendor.prelude, major, folders)
                .and_then(|rust| parse::model(&rust))
                .with_context(|| format!("{module} of {} {major}", vendor.name))
        };
        let mut model: Model = read(vendor.newer, &headers.newer)?;
        let older: Model = read(vendor.older, &headers.older)?;

        for difference in compare::models((vendor.older, &older), (vendor.newer, &model)) {
            // A shared type differs in each module that uses it.
            if !differences.contains(&difference) {
                differences.push(difference);
            }
        }
        model.adopt_removed(&older);
        let unknown: Vec<&str> = list.names().filter(|name| !model.defines(name)).collect();
        ensure!(
            unknown.is_empty(),
            "{list_file}: no header declares {}",
            unknown.join(", ")
        );

        let base: &str = vendor.modules[0];
        let mut shared: Vec<(&str, &str)> = Vec::new();
        for name in model.types.keys() {
            match *owners.entry(name.clone()).or_insert(module) {
                owner if owner == module => {}
                owner if owner == base || owner == library => shared.push((name, owner)),
                owner => {
                    bail!("{owner} and {module} both use {name}: add it to the types of {base}")
                }
            }
        }
        if library != module {
            model.constants.clear();
        }
        let file: String = format!("{}/src/generated/{module}.rs", vendor.folder);
        files.insert(file, emit::module(module, &model, base, &shared));
        println!(
            "{module}: {} functions, {} types",
            model.functions.len(),
            model.types.len()
        );
    }
    Ok((files, differences))
}
