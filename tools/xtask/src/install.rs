//! `cargo xtask install`: the `amdrt` command, with the library that `cargo install` cannot bring.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use cargo_metadata::Message;
use tempfile::NamedTempFile;

use crate::process::{self, Run};

/// Where the command goes, under a prefix.
pub const COMMAND: &str = "bin/amdrt";
/// Where its library goes. The command looks there.
pub const LIBRARY: &str = "lib/libamdrt_cuda.so";
/// The crates that make them.
pub const PACKAGES: [&str; 2] = ["amdrt-cuda", "amdrt-cli"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Build without optimisation
    #[arg(long)]
    debug: bool,
    /// Such as ~/.local or ~/.cargo, whose bin is on PATH
    prefix: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let root: PathBuf = process::workspace_root()?;
    let prefix: PathBuf = std::path::absolute(&arguments.prefix)?;
    let cargo = || {
        let mut command: Command = Command::new(process::cargo());
        command.current_dir(&root).stderr(Stdio::inherit());
        command
    };
    install(cargo, arguments.debug, &prefix)?;
    for file in [COMMAND, LIBRARY] {
        println!("installed {}", prefix.join(file).display());
    }
    Ok(())
}

/// Builds both files in the workspace in which `cargo` runs, and puts them under `prefix`.
///
/// What is there stays until both are built and copied. It is then replaced by renaming, so that
/// a program which is using it runs on.
pub fn install(cargo: impl Fn() -> Command, debug: bool, prefix: &Path) -> Result<()> {
    // A prefix that cannot be written is refused before the long build.
    let mut copies: Vec<(NamedTempFile, PathBuf)> = Vec::new();
    for place in [LIBRARY, COMMAND].map(|file| prefix.join(file)) {
        let folder: &Path = place.parent().unwrap_or(prefix);
        let copy: NamedTempFile = fs::create_dir_all(folder)
            .and_then(|()| NamedTempFile::new_in(folder))
            .with_context(|| format!("cannot write in {}", folder.display()))?;
        copies.push((copy, place));
    }
    let mut built: Vec<PathBuf> = Vec::new();
    // Built apart, the command has the features that `cargo install` gives it.
    for package in PACKAGES {
        let messages: String = cargo()
            .args(["build", "--package", package])
            .args((!debug).then_some("--release"))
            .arg("--message-format=json-render-diagnostics")
            .text()
            .with_context(|| format!("{package} does not build"))?;
        for message in Message::parse_stream(messages.as_bytes()) {
            if let Message::CompilerArtifact(artifact) = message? {
                built.extend(artifact.filenames.into_iter().map(PathBuf::from));
            }
        }
    }
    for (copy, place) in &copies {
        let source: &PathBuf = (built.iter())
            .find(|file| file.file_name() == place.file_name())
            .with_context(|| format!("the build made nothing for {}", place.display()))?;
        fs::copy(source, copy).with_context(|| format!("cannot write {}", place.display()))?;
    }
    for (copy, place) in copies {
        (copy.persist(&place)).with_context(|| format!("cannot replace {}", place.display()))?;
    }
    Ok(())
}
