//! The check `versions`: every manifest, and everything that was installed, states one version.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::work::Work;
use super::{c, files};
use crate::install;
use crate::process::Run;

/// Where a version is stated, and what it says.
type Statement = (String, String);

/// What versions.c prints.
const C_PLACES: [&str; 5] = [
    "AMDRT_VERSION_MAJOR.MINOR.PATCH",
    "AMDRT_VERSION",
    "AMDRT_VERSION_STRING",
    "amdrt_version()",
    "amdrt_version_string()",
];

const PYTHON: &str = "\
import importlib.metadata, amdrt
print(importlib.metadata.version('amdrt'), amdrt.__version__, sep='\\n')";

pub fn check(work: &Work) -> Result<String> {
    let version: String = work.version()?;
    let agree = |statements: &[Statement]| {
        let problems: Vec<String> = (statements.iter())
            .filter(|(_, stated)| *stated != version)
            .map(|(place, stated)| format!("{place} is {stated}, and amdrt is {version}"))
            .collect();
        super::refuse(&problems).map(|()| statements.len())
    };
    // The manifests come first, since they need no build.
    let count: usize = agree(&in_manifests(work))? + agree(&in_installations(work)?)?;
    Ok(format!("{version} in {count} places"))
}

fn in_manifests(work: &Work) -> Vec<Statement> {
    let mut found: Vec<Statement> = Vec::new();
    for member in &work.members {
        found.push((member.name.to_string(), member.version.to_string()));
        for dependency in &member.dependencies {
            // Packaging refuses a needed dependency that has only a path.
            if dependency.path.is_some() && !dependency.req.comparators.is_empty() {
                found.push((
                    format!("{}'s requirement of {}", member.name, dependency.name),
                    (dependency.req.to_string().trim_start_matches(['^', '='])).into(),
                ));
            }
        }
    }
    found
}

fn in_installations(work: &Work) -> Result<Vec<Statement>> {
    let mut found: Vec<Statement> = Vec::new();
    let mut add = |places: &[&str], text: &str| {
        let mut lines = text.lines();
        for place in places {
            found.push(((*place).into(), lines.next().unwrap_or("absent").into()));
        }
    };
    let command: PathBuf = work.cli()?.join(install::COMMAND);
    let said: String = work.command(command, &work.tree).arg("--version").text()?;
    add(&["`amdrt --version`"], said.trim_start_matches("amdrt "));

    let said: String = (work.wheel()?.run(work, PYTHON)).context("cannot ask the wheel")?;
    add(&["the wheel's metadata", "amdrt.__version__"], &said);

    let said: String = c::run(work, include_str!("versions.c"))?;
    add(&C_PLACES, &said);
    add(&["amdrt.pc"], &c::pkg_config(work, &["--modversion"])?);

    let cmake: String = files::read(&files::only(&work.c()?.join("lib/cmake"), "ersion.cmake")?)?;
    let rest: Option<&str> = cmake.split("set(PACKAGE_VERSION ").nth(1);
    let stated: &str = rest
        .and_then(|rest| rest.split(')').next())
        .unwrap_or_default();
    add(&["the CMake package"], stated.trim_matches('"'));
    Ok(found)
}
