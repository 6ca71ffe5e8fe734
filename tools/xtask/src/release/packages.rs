//! The `.crate` files, and the checks `packages` and `crates`: what they hold, and that it builds.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cargo_metadata::Package;

use super::files::{self, Entry, Files};
use super::work::Work;
use crate::install;
use crate::process::Run;

/// What crates.io takes.
const MAX_BYTES: u64 = 10 << 20;
const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];
/// A package holds all of these. A build script may embed whichever files it finds, so a build
/// would not miss one.
const SOURCES: [&str; 4] = ["src", "include", "data", "build.rs"];
/// What else it may hold.
const EXTRAS: [&str; 5] = [
    ".cargo_vcs_info.json",
    "Cargo.lock",
    "Cargo.toml",
    "Cargo.toml.orig",
    "README.md",
];

pub struct Packages {
    /// A workspace of the unpacked packages.
    pub folder: PathBuf,
    /// The section of a manifest that puts them in the place of crates.io's.
    pub patch: String,
    archives: Vec<Archive>,
}

pub struct Archive {
    package: Package,
    bytes: u64,
    files: Files,
}

impl Packages {
    /// The readme in a package.
    pub fn readme(&self, name: &str) -> Option<&str> {
        let archive: &Archive = (self.archives.iter()).find(|it| *it.package.name == name)?;
        str::from_utf8(archive.files.get(Path::new("README.md"))?.bytes()).ok()
    }
}

/// Packages and unpacks every published crate.
pub fn make(work: &Work) -> Result<Packages> {
    // Cargo's own verification would unpack into its cache, which keeps the first package that it
    // sees of each version.
    let output: PathBuf = work.fresh("target/package")?;
    (work.cargo(&work.tree))
        .args(["package", "--quiet", "--no-verify", "--registry=crates-io"])
        // Making each package's lock file asks crates.io itself, and no mirror will do.
        .args(work.debug.then_some("--exclude-lockfile"))
        .args(work.published().map(|it| format!("--package={}", it.name)))
        .text()?;

    let folder: PathBuf = work.path("packages");
    let mut archives: Vec<Archive> = Vec::new();
    let mut members: Vec<String> = Vec::new();
    let mut patch: String = "[patch.crates-io]\n".into();
    let mut unpacked: Files = Files::new();
    for package in work.published() {
        let stem: String = format!("{}-{}", package.name, package.version);
        let path: PathBuf = output.join(format!("{stem}.crate"));
        let files: Files = files::from_archive(&path)?;
        for (name, entry) in &files {
            unpacked.insert(Path::new(&stem).join(name), entry.clone());
        }
        writeln!(patch, "{}.path = {:?}", package.name, folder.join(&stem))?;
        members.push(stem);
        archives.push(Archive {
            package: package.clone(),
            bytes: path.metadata()?.len(),
            files,
        });
    }
    let manifest: String = format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n{patch}");
    unpacked.insert("Cargo.toml".into(), Entry::text(manifest));
    work.write_project(unpacked, &folder)?;
    ensure_ours(work, &folder)?;
    Ok(Packages {
        folder,
        patch,
        archives,
    })
}

/// Fails if the project in `folder` would take one of our crates from a registry or its cache,
/// as cargo does when a patch has the wrong version.
pub fn ensure_ours(work: &Work, folder: &Path) -> Result<()> {
    for package in work
        .metadata(folder, &["--filter-platform=host-tuple"])?
        .packages
    {
        ensure!(
            package.source.is_none() || work.published().all(|ours| ours.name != package.name),
            "{} {} would come from a registry, not from its package",
            package.name,
            package.version
        );
    }
    Ok(())
}

pub fn check_contents(work: &Work) -> Result<String> {
    let archives: &[Archive] = &work.packages()?.archives;
    let mut found: Vec<String> = Vec::new();
    for archive in archives {
        let name: &str = &archive.package.name;
        found.extend((problems(work, archive)?.iter()).map(|problem| format!("{name} {problem}")));
    }
    super::refuse(&found)?;
    let largest: Option<&Archive> = archives.iter().max_by_key(|archive| archive.bytes);
    let largest: &Archive = largest.context("no crate is published")?;
    Ok(format!(
        "{} packages; the largest is {}, at {} KiB",
        archives.len(),
        largest.package.name,
        largest.bytes.div_ceil(1024)
    ))
}

fn problems(work: &Work, archive: &Archive) -> Result<Vec<String>> {
    let mut problems: Vec<String> = Vec::new();
    if archive.bytes > MAX_BYTES {
        let bytes: u64 = archive.bytes;
        problems.push(format!(
            "has {bytes} bytes, and crates.io takes {MAX_BYTES}"
        ));
    }
    for licence in LICENCES {
        let held: Option<&[u8]> = archive.files.get(Path::new(licence)).map(Entry::bytes);
        if held != Some(work.text(licence)?.as_bytes()) {
            problems.push(format!("lacks the text of {licence}"));
        }
    }
    let is_under = |name: &Path, tops: &[&str]| tops.iter().any(|top| name.starts_with(top));
    let manifest: &Path = archive.package.manifest_path.as_ref();
    let home: &Path = manifest
        .parent()
        .unwrap_or(manifest)
        .strip_prefix(&work.tree)?;
    for name in work
        .files
        .keys()
        .filter_map(|name| name.strip_prefix(home).ok())
    {
        if is_under(name, &SOURCES) && !archive.files.contains_key(name) {
            problems.push(format!("lacks {}", name.display()));
        }
    }
    for name in archive.files.keys() {
        if !is_under(name, &[&SOURCES[..], &LICENCES, &EXTRAS].concat()) {
            problems.push(format!("holds {}, which does not build it", name.display()));
        }
    }
    Ok(problems)
}

/// One crate is built at a time, so that none borrows a feature that another one enables. That
/// compiles the runtime many times over, so `--debug` stops before generating code.
pub fn check_builds(work: &Work) -> Result<String> {
    let packages: &Packages = work.packages()?;
    let goal: &str = if work.debug { "check" } else { "build" };
    for Archive { package, .. } in &packages.archives {
        if install::PACKAGES.contains(&package.name.as_str()) {
            continue;
        }
        let build = |features: &[&str]| {
            (work.cargo(&packages.folder))
                .args([goal, "--quiet", "--package", &package.name])
                .args(features)
                // Cargo locks a target folder, and the other checks are using theirs.
                .arg("--target-dir=../target-alone")
                .text()
                .with_context(|| format!("{} does not build from its package", package.name))
        };
        build(&[])?;
        if !package.features.is_empty() {
            build(&["--all-features"])?;
        }
    }
    // Installing builds each of the remaining two alone.
    work.cli()?;
    Ok(format!(
        "{} crates build, each alone",
        packages.archives.len()
    ))
}
