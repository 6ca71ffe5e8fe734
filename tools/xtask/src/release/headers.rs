//! Asks GCC which symbols some headers declare.
//!
//! It has one listing that gives each declaration's file and its symbol, after macros and `asm`
//! labels: the bindings that it writes for Ada. That needs no Ada compiler.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::files;
use super::work::Work;
use crate::process::Run;

#[derive(Default)]
pub struct Declared {
    /// Those with C linkage.
    pub symbols: BTreeSet<String>,
    /// C++ functions that take only `...`, which is how `AMDRT_UNSUPPORTED_FUNCTION` declares them.
    pub refused: BTreeSet<String>,
}

impl Declared {
    /// Adds what `headers` declare to C++ when the macros in `options` are set. Only files under
    /// `include` count.
    pub fn read(
        &mut self,
        work: &Work,
        include: &Path,
        headers: &[&str],
        options: &[&str],
    ) -> Result<()> {
        let folder: PathBuf = work.fresh("headers")?;
        let line = |header: &&str| format!("#include <{header}>\n");
        fs::write(
            folder.join("probe.cpp"),
            headers.iter().map(line).collect::<String>(),
        )?;
        (work.command("g++", &folder))
            .args([
                "-c",
                "probe.cpp",
                "-fdump-ada-spec",
                "-fkeep-inline-functions",
            ])
            .arg("-I")
            .arg(include)
            .args(options)
            .text()?;
        // The library need not have what a header defines itself.
        let inline: BTreeSet<String> = defined(work, &folder.join("probe.o"), &[])?;
        fs::remove_file(folder.join("probe.o"))?;
        for listing in fs::read_dir(&folder)? {
            self.add(&files::read(&listing?.path())?, include);
        }
        self.symbols.retain(|symbol| !inline.contains(symbol));
        Ok(())
    }

    /// A declaration ends with `-- FILE:LINE`, and a later line has `External_Name => "SYMBOL"`.
    fn add(&mut self, listing: &str, include: &Path) {
        let mut is_ours: bool = false;
        for line in listing.lines() {
            if let Some((_, place)) = line.split_once("  -- ") {
                is_ours = Path::new(place).starts_with(include);
            } else if is_ours && let Some((_, rest)) = line.split_once("External_Name => \"") {
                let symbol: &str = rest.trim_end_matches(['"', ';']);
                match symbol.strip_prefix("_Z") {
                    Some(mangled) => self
                        .refused
                        .extend(only_variadic(mangled).map(String::from)),
                    None => _ = self.symbols.insert(symbol.into()),
                }
            }
        }
    }
}

/// The symbols that `nm` with `options` finds defined in a file.
pub fn defined(work: &Work, file: &Path, options: &[&str]) -> Result<BTreeSet<String>> {
    let listing: String = (work.command("nm", &work.tree))
        .args(["--portability", "--defined-only"])
        .args(options)
        .arg(file)
        .text()?;
    let name = |line: &str| line.split([' ', '@']).next().map(String::from);
    Ok(listing.lines().filter_map(name).collect())
}

/// `name` for `4namez`.
fn only_variadic(mangled: &str) -> Option<&str> {
    let (length, rest): (&str, &str) =
        mangled.split_at(mangled.find(|c: char| !c.is_ascii_digit())?);
    rest.strip_suffix('z')
        .filter(|name| length.parse() == Ok(name.len()))
}
