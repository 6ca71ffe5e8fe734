//! `cargo xtask release-check`: shows that the working tree would work as a release.
//!
//! The tree is copied out of the checkout, and everything is packaged, installed and run from the
//! copy. This file lists the checks and prints their outcomes; docs/releasing.md describes them.

mod c;
mod cli;
mod files;
mod headers;
mod markdown;
mod metadata;
mod packages;
mod program;
mod symbols;
mod versions;
mod wheel;
mod work;

use std::io::{self, StdoutLock};
use std::path::PathBuf;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use work::Work;

#[derive(clap::Args)]
pub struct Arguments {
    /// Build quickly: without optimisation, and with the dependencies in Cargo.lock
    #[arg(long)]
    debug: bool,
    /// Work in this folder and keep it, so that the next run builds only what changed
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
    /// The checks to run [default: all]
    #[arg(value_name = "CHECK")]
    checks: Vec<Check>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Check {
    /// Each published crate has all that crates.io shows
    Metadata,
    /// Each package holds the right files, and is small enough
    Packages,
    /// The README's Rust program runs, built from the packages
    Readme,
    /// It runs with amdrt as a git dependency
    Git,
    /// The command and its library install from the packages, and run
    Cli,
    /// The wheel builds from the sdist, installs, and runs the README's Python script
    Wheel,
    /// The C library installs, and a program built through pkg-config runs
    C,
    /// Both libraries export what their headers declare, and nothing else
    Symbols,
    /// Everything that states a version states the same one
    Versions,
    /// Each crate builds from its package alone
    Crates,
}

impl Check {
    /// Gives a line about what was seen.
    fn run(self, work: &Work) -> Result<String> {
        match self {
            Self::Metadata => metadata::check(work),
            Self::Packages => packages::check_contents(work),
            Self::Readme => program::check_from_packages(work),
            Self::Git => program::check_from_git(work),
            Self::Cli => cli::check(work),
            Self::Wheel => wheel::check(work),
            Self::C => c::check(work),
            Self::Symbols => symbols::check(work),
            Self::Versions => versions::check(work),
            Self::Crates => packages::check_builds(work),
        }
    }

    /// Runs the check and prints its line, with any details on standard error. Gives its name if
    /// it failed.
    fn report(self, work: &Work) -> Option<String> {
        let name: String = (self.to_possible_value())
            .map(|value| value.get_name().into())
            .unwrap_or_default();
        let start: Instant = Instant::now();
        let (passed, report): (bool, String) = match self.run(work) {
            Ok(report) => (true, report),
            Err(error) => (false, format!("{error:#}")),
        };
        let verdict: &str = if passed { "ok" } else { "FAILED" };
        let seconds: u64 = start.elapsed().as_secs();
        let (line, details): (&str, &str) = report.split_once('\n').unwrap_or((&report, ""));
        let _together: StdoutLock = io::stdout().lock();
        println!("{verdict:6} {name:8} {seconds:3} s  {line}");
        details.lines().for_each(|line| eprintln!("    {line}"));
        (!passed).then_some(name)
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let work: Work = Work::new(arguments.work.as_deref(), arguments.debug)?;
    let is_chosen =
        |check: &&Check| arguments.checks.is_empty() || arguments.checks.contains(check);
    let run_where = |in_lane: fn(&&Check) -> bool| -> Vec<String> {
        (Check::value_variants()
            .iter()
            .filter(is_chosen)
            .filter(in_lane))
        .filter_map(|check| check.report(&work))
        .collect()
    };
    // Our crates form a chain, so one build often leaves a core idle.
    let failed: Vec<String> = thread::scope(|scope| {
        let beside = scope.spawn(|| run_where(|check| **check == Check::Crates));
        let mut failed: Vec<String> = run_where(|check| **check != Check::Crates);
        failed.extend(beside.join().unwrap_or_else(|_| vec!["crates".into()]));
        failed
    });
    ensure!(failed.is_empty(), "failed checks: {}", failed.join(", "));
    Ok(())
}

/// Fails with the first problem as its first line, unless there is none.
fn refuse(problems: &[String]) -> Result<()> {
    match problems {
        [] => Ok(()),
        [only] => anyhow::bail!("{only}"),
        [first, rest @ ..] => {
            anyhow::bail!("{first} (and {} more)\n{}", rest.len(), rest.join("\n"))
        }
    }
}

/// The first line that a program printed. One that prints nothing has shown nothing.
fn first_line(output: &str) -> Result<&str> {
    let line: Option<&str> = output.lines().find(|line| !line.trim().is_empty());
    line.ok_or_else(|| anyhow::anyhow!("the program printed nothing"))
}
