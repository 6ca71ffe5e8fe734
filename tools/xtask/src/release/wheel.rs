//! The check `wheel`: from the sdist to a wheel, and from that into a new virtual environment.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::work::Work;
use super::{files, first_line, markdown};
use crate::process::Run;

pub struct Installed {
    wheel: PathBuf,
    /// The environment, which holds the wheel and what it requires.
    venv: PathBuf,
}

impl Installed {
    /// Runs a script away from any source, and gives what it prints.
    pub fn run(&self, work: &Work, script: &str) -> Result<String> {
        let folder: PathBuf = work.fresh("python-script")?;
        fs::write(folder.join("main.py"), script)?;
        (work.command(self.venv.join("bin/python"), &folder))
            .arg("main.py")
            .text()
    }
}

pub fn install(work: &Work) -> Result<Installed> {
    let folder: PathBuf = work.fresh("wheel")?;
    let tools: PathBuf = folder.join("tools");
    let python = |arguments: &[&str]| {
        let mut command: Command = work.command(tools.join("bin/python"), &folder);
        if work.debug {
            command.env("MATURIN_PEP517_ARGS", "--profile=dev");
        }
        command.env("PIP_QUIET", "1").args(arguments).text()
    };
    (work.command("python3", &folder))
        .args(["-m", "venv", "tools"])
        .text()?;
    python(&["-m", "pip", "install", "build"])?;
    let project: &str = "../tree/bindings/python";
    python(&["-m", "build", "--sdist", "--outdir=sdist", project])
        .context("the sdist does not build")?;

    // Cargo takes the sdist's crates for the tree's, and would keep what it built from those if
    // these were older. They are not: the folder is new.
    let sdist: PathBuf = files::only(&folder.join("sdist"), ".tar.gz")?;
    files::mirror(&files::from_archive(&sdist)?, &folder.join("source"))?;
    python(&[
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "--wheel-dir=built",
        "./source",
    ])
    .context("the wheel does not build from the sdist")?;

    let wheel: PathBuf = files::only(&folder.join("built"), ".whl")?;
    python(&["-m", "venv", "--without-pip", "user"])?;
    python(&[
        "-m",
        "pip",
        "--python=user",
        "install",
        &wheel.to_string_lossy(),
    ])
    .context("the wheel does not install")?;
    Ok(Installed {
        wheel,
        venv: folder.join("user"),
    })
}

pub fn check(work: &Work) -> Result<String> {
    let installed: &Installed = work.wheel()?;
    let name: String = (installed.wheel.file_name().unwrap_or_default())
        .display()
        .to_string();
    let package: String = installed
        .run(work, "import amdrt\nprint(amdrt.__path__[0])")
        .context("the wheel does not import")?;
    let mut problems: Vec<String> = untyped(package.trim_end().as_ref())?;
    if name.rsplit('-').nth(1) != Some("abi3") {
        problems.push(format!("{name} is not for Python's stable ABI"));
    }
    super::refuse(&problems)?;

    let script: Option<String> = markdown::first_block(work.text("README.md")?, "python");
    let output: String = installed
        .run(work, &script.context("the README has no python block")?)
        .context("the README's script")?;
    Ok(format!("{name} printed: {}", first_line(&output)?))
}

/// What a type checker would miss in an installed package.
fn untyped(package: &Path) -> Result<Vec<String>> {
    let mut wanted: Vec<String> = vec!["py.typed".into()];
    for entry in fs::read_dir(package)? {
        let name: String = entry?.file_name().display().to_string();
        if let Some((module, _)) = name.split_once('.').filter(|_| name.ends_with(".so")) {
            wanted.push(format!("{module}.pyi"));
        }
    }
    wanted.retain(|name| !package.join(name).is_file());
    Ok(wanted
        .iter()
        .map(|name| format!("the wheel lacks {name}"))
        .collect())
}
