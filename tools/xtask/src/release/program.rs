//! The checks `readme` and `git`: the README's Rust program, in a new project that has only `amdrt`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::files::{Entry, Files};
use super::packages::{self, Packages};
use super::work::Work;
use super::{first_line, markdown};
use crate::process::Run;

/// It also runs the program in the readme that crates.io shows for `amdrt`.
pub fn check_from_packages(work: &Work) -> Result<String> {
    let packages: &Packages = work.packages()?;
    let dependency: String = format!("\"{}\"\n{}", work.version()?, packages.patch);
    let project: PathBuf = write(work, "from-packages", &dependency, work.text("README.md")?)?;
    packages::ensure_ours(work, &project)?;
    let report: String = run(work, &project).context("the README's program")?;

    let page: &str = packages.readme("amdrt").unwrap_or_default();
    write(work, "from-packages", &dependency, page)
        .and_then(|project| run(work, &project))
        .context("the program in the readme of the package amdrt")?;
    Ok(report)
}

pub fn check_from_git(work: &Work) -> Result<String> {
    let address: String = format!("file://{}", work.tree.display());
    let dependency: String = format!("{{ git = {address:?}, rev = \"{}\" }}", work.commit);
    let project: PathBuf = write(work, "from-git", &dependency, work.text("README.md")?)?;
    run(work, &project).context("the README's program")
}

fn write(work: &Work, name: &str, dependency: &str, page: &str) -> Result<PathBuf> {
    let program: String = markdown::first_block(page, "rust").context("there is no rust block")?;
    let manifest: String = format!(
        "[package]\nname = \"{name}\"\nedition = \"2024\"\n[workspace]\n\
         [dependencies]\namdrt = {dependency}\n"
    );
    let project: Files = Files::from([
        ("Cargo.toml".into(), Entry::text(manifest)),
        ("src/main.rs".into(), Entry::text(program)),
    ]);
    let folder: PathBuf = work.path(name);
    work.write_project(project, &folder)?;
    Ok(folder)
}

fn run(work: &Work, project: &Path) -> Result<String> {
    let output: String = (work.cargo(project))
        .args(["run", "--quiet", work.profile()])
        .text()?;
    Ok(format!("it printed: {}", first_line(&output)?))
}
