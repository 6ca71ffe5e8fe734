//! Does this device compute correctly? This file runs the checks in the child, and reports.

pub(crate) mod checks;
mod privacy;

use std::io;

use amdrt::Backend;
use amdrt::diagnosis::Machine;
use amdrt_loader::LibraryId;
use serde::{Deserialize, Serialize};

use crate::diagnosis::{CHECK_DRIVER, overrides};
use crate::library::{self, CUDA, ROCM};
use crate::record::record;
use crate::worker::{Failure, Offered, Task, Worker};
use crate::{Finding, Gpu, Library, System, finding, gpu};
use checks::Measured;

/// The remedy for a wrong result.
pub(crate) const SUSPECTS: &str = "unset any HSA_OVERRIDE_GFX_VERSION, undo any overclocking or \
    undervolting, and try another release of the driver and its libraries. If it stays wrong, \
    report it with the output of `amdrt selftest --json`";

/// After this many hangs the device is taken to be stuck, and each more would cost the time limit.
const MOST_HANGS: usize = 2;

record! {
    /// The report of [`Doctor::selftest`](crate::Doctor::selftest). It holds no user's or host's
    /// name, and of paths outside the system's folders only the last part.
    Selftest {
        /// Whether there were checks, all of them passed, and no finding is a problem.
        passed: bool => bool,
        /// The host and its settings.
        system: System => &System,
        /// The device, unless it could not be opened.
        device: Option<Gpu> => Option<&Gpu>,
        /// The libraries of the device's vendor.
        libraries: Vec<Library> => &[Library],
        /// The checks that were asked for.
        checks: Vec<Check> => &[Check],
        /// What bears on the checks, such as an override or a library that crashed.
        findings: Vec<Finding> => &[Finding],
    }
}

/// How a [`Check`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Every result was within the tolerance.
    Passed,
    /// The device reported success, and a result was outside the tolerance.
    Wrong,
    /// A call failed.
    Failed,
    /// The device cannot do it, or a library or compiler that it needs is missing.
    Unsupported,
    /// It ended the process.
    Crashed,
    /// It passed the time limit.
    Hung,
    /// An earlier failure ruled it out.
    NotRun,
}

record! {
    /// One piece of work, compared with the host's result.
    Check {
        /// One of [`Check::names`].
        name: &'static str => &'static str,
        /// How it ended.
        verdict: Verdict => Verdict,
        /// The size of the work.
        size: Option<String> => Option<&str>,
        /// Whose code did it, such as `rocBLAS`.
        engine: Option<String> => Option<&str>,
        /// The largest difference from the reference, as a share of the reference's largest
        /// magnitude. It is `None` if a result is not finite.
        error: Option<f64> => Option<f64>,
        /// The largest error that passes. Integer work has 0.
        tolerance: Option<f64> => Option<f64>,
        /// The rate once the code was loaded, by the host's clock.
        speed: Option<Speed> => Option<&Speed>,
        /// Why it did not pass.
        detail: Option<String> => Option<&str>,
    }
}

record! {
    /// A rate of work.
    #[derive(Deserialize)]
    Speed {
        /// How many units were done in a second.
        per_second: f64 => f64,
        /// `B`, `FLOP`, `op` or `launch`.
        unit: String => &str,
    }
}

impl Check {
    /// The names of all checks, in the order in which they run.
    pub fn names() -> impl Iterator<Item = &'static str> {
        checks::names()
    }

    fn ended(name: &'static str, verdict: Verdict, detail: Option<String>) -> Self {
        Self {
            name,
            verdict,
            size: None,
            engine: None,
            error: None,
            tolerance: None,
            speed: None,
            detail,
        }
    }
}

pub(crate) fn run(
    machine: &Machine,
    worker: &mut Worker<'_>,
    name: Option<&str>,
    wanted: &dyn Fn(&str) -> bool,
) -> io::Result<Selftest> {
    let (mut libraries, mut findings): (Vec<Library>, Vec<Finding>) = Default::default();
    let offered: Option<Offered> = open(worker, name, &mut findings)?;
    let mut device: Option<Gpu> = None;
    if let Some(offered) = &offered {
        let backend: Backend = gpu::backend_of(&offered.device);
        let mut ids: Vec<LibraryId> = match backend {
            Backend::Hip => ROCM.to_vec(),
            Backend::Cuda => CUDA.to_vec(),
            _ => Vec::new(),
        };
        ids.retain(|id| !matches!(id, LibraryId::Rccl | LibraryId::Nccl));
        library::probe(machine, worker, &ids, &mut libraries, &mut findings)?;
        device = (gpu::list(machine, backend, std::slice::from_ref(offered)).into_iter()).next();
        if backend == Backend::Hip {
            findings.extend(overrides::findings(machine, device.as_slice()));
        }
    }

    let mut checks: Vec<Check> = Vec::new();
    for name in Check::names().filter(|name| wanted(name)) {
        let count = |verdict: Verdict| checks.iter().filter(|one| one.verdict == verdict).count();
        let not_run = |why: String| Check::ended(name, Verdict::NotRun, Some(why));
        let obstacle: Option<&Library> = (checks::libraries_of(name).iter())
            .filter_map(|&id| library::find(&libraries, id))
            .find(|library| library.is_fatal());
        let check: Check = match (&offered, obstacle) {
            (None, _) => Check::ended(name, Verdict::NotRun, None),
            (_, Some(library)) => not_run(format!("{} cannot be loaded safely", library.name)),
            _ if count(Verdict::Hung) >= MOST_HANGS => not_run("earlier checks hung".to_owned()),
            (Some(offered), _) => check(worker, &offered.device, name)?,
        };
        checks.push(check);
    }
    if checks.iter().any(|check| check.verdict == Verdict::Wrong) {
        let summary: &str = "the device gave wrong results, and reported no error";
        findings.push(Finding::problem("wrong_result", summary, SUSPECTS));
    }
    findings.extend(worker.finish());

    let all_passed: bool = checks.iter().all(|check| check.verdict == Verdict::Passed);
    let mut report: Selftest = Selftest {
        passed: finding::rank(&mut findings) && all_passed && !checks.is_empty(),
        system: System::of(machine),
        device,
        libraries,
        checks,
        findings,
    };
    privacy::Censor::of(machine).apply(&mut report);
    Ok(report)
}

fn open(
    worker: &mut Worker<'_>,
    name: Option<&str>,
    findings: &mut Vec<Finding>,
) -> io::Result<Option<Offered>> {
    let task: Task = Task::Open(name.map(str::to_owned));
    findings.push(match worker.ask("opening the device", &task)? {
        Ok(Ok(offered)) => return Ok(Some(offered)),
        Ok(Err(Failure {
            message, remedy, ..
        })) => {
            let remedy: String = remedy.unwrap_or("`amdrt doctor` lists the devices".to_owned());
            Finding::problem("gpu_unreachable", "the device cannot be opened", remedy)
                .with_detail(Some(message))
        }
        Err(fault) => {
            let remedy: String = format!("`amdrt doctor` names the library; {CHECK_DRIVER}");
            fault.blame("the GPU's runtime", &remedy)
        }
    });
    Ok(None)
}

fn check(worker: &mut Worker<'_>, device: &str, name: &'static str) -> io::Result<Check> {
    let task: Task = Task::Check {
        device: device.to_owned(),
        name: name.to_owned(),
        trial: false,
    };
    let lines = |first: String, rest: Option<String>| {
        Some(
            rest.into_iter()
                .fold(first, |text, rest| text + "\n" + &rest),
        )
    };
    let doing: String = format!("checking {name}");
    Ok(
        match worker.ask::<Result<Measured, Failure>>(&doing, &task)? {
            Ok(Ok(measured)) => Check {
                name,
                verdict: match measured.wrong {
                    Some(_) => Verdict::Wrong,
                    None => Verdict::Passed,
                },
                size: Some(measured.size),
                engine: Some(measured.engine),
                error: measured.error,
                tolerance: Some(measured.tolerance),
                speed: Some(measured.speed),
                detail: measured.wrong,
            },
            Ok(Err(failure)) if failure.unsupported => Check::ended(
                name,
                Verdict::Unsupported,
                lines(failure.message, failure.remedy),
            ),
            Ok(Err(failure)) => {
                worker.restart();
                Check::ended(
                    name,
                    Verdict::Failed,
                    lines(failure.message, failure.remedy),
                )
            }
            Err(fault) if fault.hung => {
                Check::ended(name, Verdict::Hung, lines(fault.what, fault.output))
            }
            Err(fault) => Check::ended(name, Verdict::Crashed, lines(fault.what, fault.output)),
        },
    )
}
