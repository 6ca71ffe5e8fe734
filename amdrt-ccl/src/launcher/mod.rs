//! What the launchers' environment variables say of this process.

mod slurm;

use std::ffi::OsString;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use amdrt::{Error, Result};

use crate::rendezvous::MAX_RANKS;
use crate::support::{clipped, invalid};
use crate::tcp::Address;

/// PyTorch's, for a job that has no id to make a port from.
const DEFAULT_PORT: u16 = 29500;

/// The names of one launcher's variables. Where there are several, the first that is set counts.
struct Launcher {
    rank: &'static str,
    size: &'static [&'static str],
    local_rank: &'static str,
    local_size: &'static [&'static str],
    /// Together, these are the same on all ranks and differ between jobs.
    job: &'static [&'static str],
    how_to_give_address: &'static str,
}

/// torchrun may be started by mpirun, and either by srun, so the innermost comes first.
const LAUNCHERS: [Launcher; 3] = [
    Launcher {
        rank: "RANK",
        size: &["WORLD_SIZE"],
        local_rank: "LOCAL_RANK",
        local_size: &["LOCAL_WORLD_SIZE"],
        job: &["TORCHELASTIC_RUN_ID"],
        how_to_give_address: "set MASTER_ADDR to rank 0's host on every rank",
    },
    Launcher {
        rank: "OMPI_COMM_WORLD_RANK",
        size: &["OMPI_COMM_WORLD_SIZE"],
        local_rank: "OMPI_COMM_WORLD_LOCAL_RANK",
        local_size: &["OMPI_COMM_WORLD_LOCAL_SIZE"],
        job: &["PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"],
        how_to_give_address: "Open MPI gives no address: add `-x MASTER_ADDR=HOST`, with rank 0's host",
    },
    Launcher {
        rank: "SLURM_PROCID",
        size: &["SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"],
        local_rank: "SLURM_LOCALID",
        local_size: &[],
        job: &["SLURM_JOB_ID", "SLURM_STEP_ID"],
        how_to_give_address: "start the ranks with srun, or set MASTER_ADDR to rank 0's host",
    },
];

/// A process's place in its job.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub(crate) rank: usize,
    pub(crate) size: usize,
    pub(crate) local_rank: Option<usize>,
    /// Rank 0's address and the job's mark. A single rank needs neither.
    pub(crate) root: Option<(Address, u64)>,
}

/// A way to read variables, which tests replace.
pub(crate) struct Environment<'a>(pub(crate) &'a dyn Fn(&str) -> Option<OsString>);

impl Environment<'_> {
    /// Without a launcher, the process is the only rank.
    pub(crate) fn placement(&self) -> Result<Placement> {
        let Some(launcher) = self.launcher()? else {
            return Ok(Placement {
                rank: 0,
                size: 1,
                local_rank: None,
                root: None,
            });
        };
        let size: usize = (self.number(launcher.size, 1..=MAX_RANKS)?)
            .ok_or_else(|| half_set(launcher.rank, &launcher.size.join(" or ")))?;
        let rank: usize = self.number(&[launcher.rank], 0..=size - 1)?.unwrap_or(0);
        let job: Option<u64> = self.job(launcher);
        let root: Option<Address> = (size > 1)
            .then(|| self.address(launcher, size, job))
            .transpose()?;
        Ok(Placement {
            rank,
            size,
            local_rank: self.number(&[launcher.local_rank], 0..=MAX_RANKS - 1)?,
            root: root.map(|address| (address, job.unwrap_or(0))),
        })
    }

    fn launcher(&self) -> Result<Option<&'static Launcher>> {
        let has = |name: &str| self.text(name).is_some();
        // A batch script has a task's variables too, but it runs once.
        let in_batch_script: bool = has("SLURM_TASK_PID") && !has("SLURM_STEP_ID");
        let is_used = |launcher: &&Launcher| {
            has(launcher.rank) && !(in_batch_script && launcher.rank == "SLURM_PROCID")
        };
        match LAUNCHERS.iter().find(is_used) {
            None if has("WORLD_SIZE") => Err(half_set("WORLD_SIZE", "RANK")),
            found => Ok(found),
        }
    }

    /// A hash of the job's id, written out here since every build must compute the same.
    fn job(&self, launcher: &Launcher) -> Option<u64> {
        let parts: Vec<String> = launcher
            .job
            .iter()
            .filter_map(|name| self.text(name))
            .collect();
        let mix = |hash: u64, byte: u8| hash.wrapping_mul(131).wrapping_add(byte.into());
        (!parts.is_empty()).then(|| parts.join(".").bytes().fold(1, mix))
    }

    fn address(&self, launcher: &Launcher, size: usize, job: Option<u64>) -> Result<Address> {
        let port: u16 = self.port(job)?;
        let bad = |name: &str, value: &str, what: &str| {
            invalid(format!(
                "{name} is {:?}, which is not {what}",
                clipped(value, 80)
            ))
        };
        if let Some(host) = self.text("MASTER_ADDR") {
            return Address::new(&host, port)
                .ok_or_else(|| bad("MASTER_ADDR", &host, "a host's name or IP address"));
        }
        let nodes = self.first(&[
            "SLURM_STEP_NODELIST",
            "SLURM_JOB_NODELIST",
            "SLURM_NODELIST",
        ]);
        let is_local: bool = self.number(launcher.local_size, 1..=MAX_RANKS)? == Some(size);
        match nodes.filter(|_| launcher.rank == "SLURM_PROCID") {
            Some((name, list)) => (slurm::first_host(&list))
                .and_then(|host| Address::new(&host, port))
                .ok_or_else(|| bad(name, &list, "a list of nodes")),
            None => Address::new("127.0.0.1", port)
                .filter(|_| is_local)
                .ok_or_else(|| {
                    half_set(launcher.rank, "MASTER_ADDR").with_remedy(launcher.how_to_give_address)
                }),
        }
    }

    /// The ports that are made up lie below those that systems give to outgoing connections.
    fn port(&self, job: Option<u64>) -> Result<u16> {
        if let Some(port) = self.number(&["AMDRT_CCL_PORT"], 1..=u16::MAX)? {
            return Ok(port);
        }
        let Some(port) = self.number(&["MASTER_PORT"], 1..=u16::MAX)? else {
            return Ok(job.map_or(DEFAULT_PORT, |job| 20000 + (job % 9000) as u16));
        };
        // torchrun itself listens there. The next port is often the next job's.
        let is_taken: bool = self
            .text("TORCHELASTIC_USE_AGENT_STORE")
            .is_some_and(|v| v == "True");
        Ok(match port {
            _ if !is_taken => port,
            10000..20000 => port + 10000,
            _ => 10000 + port % 10000,
        })
    }

    /// An empty variable counts as unset.
    fn text(&self, name: &str) -> Option<String> {
        let value: String = (self.0)(name)?.to_string_lossy().trim().to_owned();
        (!value.is_empty()).then_some(value)
    }

    fn first<'n>(&self, names: &[&'n str]) -> Option<(&'n str, String)> {
        names
            .iter()
            .find_map(|&name| Some((name, self.text(name)?)))
    }

    pub(crate) fn number<T: FromStr + PartialOrd + Display>(
        &self,
        names: &[&str],
        range: RangeInclusive<T>,
    ) -> Result<Option<T>> {
        let Some((name, text)) = self.first(names) else {
            return Ok(None);
        };
        match text.parse::<T>() {
            Ok(number) if range.contains(&number) => Ok(Some(number)),
            _ => Err(invalid(format!(
                "{name} is {:?}, but must be a whole number from {} to {}",
                clipped(&text, 80),
                range.start(),
                range.end()
            ))),
        }
    }
}

fn half_set(present: &str, absent: &str) -> Error {
    invalid(format!("{present} is set, but {absent} is not"))
}

#[cfg(test)]
mod tests;
