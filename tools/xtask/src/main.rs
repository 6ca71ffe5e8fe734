//! `cargo xtask`: maintenance commands for this workspace. This file reads the command line.

mod bindings;
mod install;
mod process;
mod release;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{ArgGroup, Parser};

/// Maintenance commands for this workspace
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
#[command(after_help = "Exits 0 on success, 1 on a failure, and 2 on bad usage.")]
enum Task {
    /// Install the amdrt command as PREFIX/bin/amdrt, with PREFIX/lib/libamdrt_cuda.so
    Install(install::Arguments),
    /// Package and install the working tree as users would, and run what that gives
    ReleaseCheck(release::Arguments),
    /// Regenerate the raw bindings of each vendor whose headers are given, and compare its majors
    Bindings(Bindings),
}

#[derive(clap::Args)]
#[command(group = ArgGroup::new("vendor").args(["rocm7", "cuda13"]).required(true).multiple(true))]
#[command(
    after_help = "DIR is an include folder, or a folder into which pip installed NVIDIA's wheels; repeat an option
to give several. Needs the `bindgen` command on PATH, or its path in BINDGEN. See docs/loading.md."
)]
struct Bindings {
    /// Write nothing, and fail if the bindings are stale
    #[arg(long)]
    check: bool,
    /// The headers of ROCm 7
    #[arg(long, value_name = "DIR", value_parser = folder, requires = "rocm6")]
    rocm7: Vec<PathBuf>,
    /// The headers of ROCm 6
    #[arg(long, value_name = "DIR", value_parser = folder, requires = "rocm7")]
    rocm6: Vec<PathBuf>,
    /// The headers of CUDA 13
    #[arg(long, value_name = "DIR", value_parser = folder, requires = "cuda12")]
    cuda13: Vec<PathBuf>,
    /// The headers of CUDA 12
    #[arg(long, value_name = "DIR", value_parser = folder, requires = "cuda13")]
    cuda12: Vec<PathBuf>,
}

fn folder(text: &str) -> Result<PathBuf> {
    let path: PathBuf = text.into();
    ensure!(path.is_dir(), "it is not a folder");
    Ok(path)
}

fn main() -> ExitCode {
    let outcome: Result<()> = match Task::parse() {
        Task::Install(arguments) => install::run(&arguments),
        Task::ReleaseCheck(arguments) => release::run(&arguments),
        Task::Bindings(arguments) => bindings::run(&bindings::Options {
            check: arguments.check,
            rocm: bindings::Headers {
                newer: arguments.rocm7,
                older: arguments.rocm6,
            },
            cuda: bindings::Headers {
                newer: arguments.cuda13,
                older: arguments.cuda12,
            },
        }),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
