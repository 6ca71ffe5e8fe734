//! The check `c`: the C library, installed by its script and used through pkg-config.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::first_line;
use super::work::Work;
use crate::process::Run;

const EXAMPLE: &str = "bindings/c/examples/scale.c";

/// Gives the prefix.
pub fn install(work: &Work) -> Result<PathBuf> {
    let prefix: PathBuf = work.fresh("installed/c")?;
    (work.command(work.tree.join("bindings/c/install"), &prefix))
        .args(work.debug.then_some("--debug"))
        .arg(&prefix)
        .text()
        .context("the C library does not install")?;
    Ok(prefix)
}

pub fn check(work: &Work) -> Result<String> {
    work.c()?;
    let output: String = run(work, work.text(EXAMPLE)?).context(EXAMPLE)?;
    Ok(format!("it printed: {}", first_line(&output)?))
}

/// Asks pkg-config about the installed library, and no other.
pub fn pkg_config(work: &Work, options: &[&str]) -> Result<String> {
    let prefix: &Path = work.c()?;
    (work.command("pkg-config", prefix))
        .env("PKG_CONFIG_LIBDIR", prefix.join("lib/pkgconfig"))
        .args(options)
        .arg("amdrt")
        .text()
}

/// Builds a program with the flags that pkg-config gives, and gives what it prints.
pub fn run(work: &Work, program: &str) -> Result<String> {
    let folder: PathBuf = work.fresh("c-program")?;
    fs::write(folder.join("main.c"), program)?;
    fs::write(
        folder.join("flags"),
        pkg_config(work, &["--cflags", "--libs"])?,
    )?;
    let libraries: String = pkg_config(work, &["--variable=libdir"])?;
    (work.command("gcc", &folder))
        .args(["-Wall", "-Werror", "main.c", "-o", "main", "@flags"])
        .arg(format!(
            "-Wl,--disable-new-dtags,-rpath,{}",
            libraries.trim_end()
        ))
        .text()?;
    work.command(folder.join("main"), &folder).text()
}
