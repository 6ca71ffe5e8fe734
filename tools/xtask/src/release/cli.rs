//! The check `cli`: the command and `libamdrt_cuda.so`, installed from the packages.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::packages::Packages;
use super::work::Work;
use crate::install::{self, COMMAND, LIBRARY};
use crate::process::Run;

/// What the command must advise when it has no library.
const REMEDY: &str = "cargo xtask install";

/// Installs the pair as `cargo xtask install` does, and gives the prefix.
pub fn install(work: &Work) -> Result<PathBuf> {
    let packages: &Packages = work.packages()?;
    let prefix: PathBuf = work.fresh("installed/pair")?;
    install::install(|| work.cargo(&packages.folder), work.debug, &prefix)?;
    Ok(prefix)
}

pub fn check(work: &Work) -> Result<String> {
    check_alone(work)?;
    check_pair(work)?;
    Ok("`amdrt selftest` passes, and `amdrt run` finds the installed library".into())
}

/// What `cargo install amdrt-cli` gives.
fn check_alone(work: &Work) -> Result<()> {
    let packages: &Packages = work.packages()?;
    let prefix: PathBuf = work.fresh("installed/alone")?;
    (work.cargo(&packages.folder))
        .args(["install", "--quiet", work.profile()])
        .args(work.debug.then_some("--locked"))
        .arg(format!("--path=amdrt-cli-{}", work.version()?))
        .arg("--root")
        .arg(&prefix)
        .text()?;
    let amdrt =
        |arguments: &[&str]| (work.command(prefix.join(COMMAND), &prefix).args(arguments)).text();
    amdrt(&["selftest"])?;
    ensure!(
        amdrt(&["run", "--", "true"]).is_err_and(|error| error.to_string().contains(REMEDY)),
        "without its library, `amdrt run` does not advise `{REMEDY}`"
    );
    Ok(())
}

fn check_pair(work: &Work) -> Result<()> {
    let prefix: &Path = work.cli()?;
    let folder: PathBuf = work.fresh("cuda-client")?;
    fs::write(folder.join("client.c"), include_str!("cuda_client.c"))?;
    (work.command("gcc", &folder))
        .args(["client.c", "-o", "client", "-ldl"])
        .text()?;
    let opened: String = (work.command(prefix.join(COMMAND), &folder))
        .args(["run", "--", "./client"])
        .text()?;
    ensure!(
        Path::new(opened.trim_end()) == prefix.join(LIBRARY),
        "`amdrt run` gave a program {}, not the installed library",
        opened.trim_end()
    );
    Ok(())
}
