//! Asks GCC which functions some C headers declare, and which symbols their callers link to.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::files;
use super::work::Work;
use crate::process::Run;

#[derive(Default)]
pub struct Declared {
    /// What a program that called every function would need from the library.
    pub symbols: BTreeSet<String>,
    /// Functions with no prototype, which is how `AMDRT_UNSUPPORTED_FUNCTION` declares them.
    pub refused: BTreeSet<String>,
}

impl Declared {
    /// Adds what `headers` declare when the macros in `options` are set. Only files under
    /// `include` count.
    pub fn read(
        &mut self,
        work: &Work,
        include: &Path,
        headers: &[&str],
        options: &[&str],
    ) -> Result<()> {
        let folder: PathBuf = work.fresh("headers")?;
        let gcc = |arguments: &[&str]| {
            let mut command: Command = work.command("gcc", &folder);
            command.arg("-I").arg(include).args(options);
            command.args(arguments).arg("probe.c").text()
        };
        let mut probe: String = String::new();
        for header in headers {
            writeln!(probe, "#include <{header}>")?;
        }
        fs::write(folder.join("probe.c"), &probe)?;
        // C++ has overloads, which link to the symbols that their labels name.
        self.symbols
            .extend(labels(&gcc(&["-xc++", "-E"])?, include));

        gcc(&["-std=gnu11", "-fsyntax-only", "-aux-info", "listing"])?;
        // A line is like `/* FILE:LINE:NC */ extern int name (int);`, with O for N if it is not a
        // prototype.
        let ours: String = format!("/* {}/", include.display());
        for line in files::read(&folder.join("listing"))?.lines() {
            let Some((place, declaration)) = line.split_once(" */ extern ") else {
                continue;
            };
            if !place.starts_with(&ours) {
                continue;
            }
            let name: &str = function_name(declaration)
                .with_context(|| format!("cannot tell what `{declaration}` declares"))?;
            if place.ends_with(":OC") {
                self.refused.insert(name.into());
            } else {
                writeln!(probe, "#undef {name}\nvoid *probe_{}= {name};", probe.len())?;
            }
        }
        fs::write(folder.join("probe.c"), &probe)?;
        gcc(&["-std=gnu11", "-w", "-c"])?;
        self.symbols.extend(symbols(
            work,
            &folder.join("probe.o"),
            &["--undefined-only"],
        )?);
        Ok(())
    }
}

/// The names that `nm` lists with `options`.
pub fn symbols(work: &Work, file: &Path, options: &[&str]) -> Result<BTreeSet<String>> {
    let listing: String = (work.command("nm", &work.tree))
        .arg("--portability")
        .args(options)
        .arg(file)
        .text()?;
    let names = listing
        .lines()
        .filter_map(|line| line.split([' ', '@']).next());
    Ok(names.map(String::from).collect())
}

fn function_name(declaration: &str) -> Option<&str> {
    let mut openings = declaration.match_indices(" (").map(|(at, _)| at);
    let at: usize = openings.find(|at| !declaration[*at..].starts_with(" (*"))?;
    declaration[..at].rsplit([' ', '*']).next()
}

/// The symbols in the `__asm__("…")` labels of preprocessed text, where it is from `include`.
fn labels(text: &str, include: &Path) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    let mut is_ours: bool = false;
    for line in text.lines() {
        if line.starts_with("# ") {
            is_ours =
                (line.split('"').nth(1)).is_some_and(|file| Path::new(file).starts_with(include));
        } else if is_ours {
            let labels = line
                .split("__asm__(")
                .skip(1)
                .filter_map(|rest| rest.split(')').next());
            found.extend(labels.map(|label| label.replace(['"', ' '], "")));
        }
    }
    found
}
