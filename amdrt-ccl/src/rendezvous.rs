//! A rank's place in a group that has not formed yet.

use std::fmt;
use std::time::Duration;

use amdrt::{Backend, Device, Error, ErrorKind, Result};

use crate::Communicator;
use crate::engine::Recipe;
use crate::group::Link;
use crate::launcher::{Environment, Placement};
use crate::support::invalid;
use crate::tcp::{self, Address};

/// Rank 0 keeps a connection and a thread for each rank, and looks at every call.
pub(crate) const MAX_RANKS: usize = 1024;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
const ENVIRONMENT: Environment<'static> = Environment(&|name| std::env::var_os(name));

/// Who a rank is and where it meets the others. [`join`](Self::join) turns it into a
/// [`Communicator`].
///
/// ```
/// use std::time::Duration;
///
/// let rendezvous = amdrt_ccl::Rendezvous::from_env()?.with_timeout(Duration::from_secs(60));
/// let device = rendezvous.device()?;
/// let group = rendezvous.join(&device)?;
/// println!("rank {} of {} on {device}", group.rank(), group.size());
/// # Ok::<(), amdrt::Error>(())
/// ```
pub struct Rendezvous {
    rank: usize,
    size: usize,
    local_rank: Option<usize>,
    timeout: Duration,
    meeting: Meeting,
}

enum Meeting {
    InProcess(Link),
    Tcp { address: Address, job: u64 },
}

impl Rendezvous {
    /// This process's place, as torchrun (`RANK`, `WORLD_SIZE`, `MASTER_ADDR` and `MASTER_PORT`),
    /// Open MPI or Slurm gives it. Without a launcher, the process is the only rank.
    pub fn from_env() -> Result<Self> {
        let placement: Placement = ENVIRONMENT.placement()?;
        let mut rendezvous: Self = match placement.root {
            Some((address, job)) => Self::new(
                placement.rank,
                placement.size,
                Meeting::Tcp { address, job },
            )?,
            None => Self::alone()?,
        };
        rendezvous.local_rank = placement.local_rank;
        Ok(rendezvous)
    }

    /// Rank `rank` of `size`, whose rank 0 listens at `address`, such as `node1:29500` or
    /// `[::1]:29500`.
    pub fn tcp(rank: usize, size: usize, address: &str) -> Result<Self> {
        check_size(size)?;
        check_rank(rank, size)?;
        let address: Address = Address::parse(address)?;
        match size {
            1 => Self::alone(),
            _ => Self::new(rank, size, Meeting::Tcp { address, job: 0 }),
        }
    }

    /// The `size` ranks of a group within this process, in order. Each needs a thread of its own
    /// and, unless it is on the CPU, a GPU of its own.
    pub fn threads(size: usize) -> Result<Vec<Self>> {
        check_size(size)?;
        let seat = |link: Link| Self::new(link.rank, size, Meeting::InProcess(link));
        Link::threads(size).into_iter().map(seat).collect()
    }

    fn alone() -> Result<Self> {
        Ok(Self::threads(1)?.swap_remove(0))
    }

    fn new(rank: usize, size: usize, meeting: Meeting) -> Result<Self> {
        let seconds: Option<u32> = ENVIRONMENT.number(&["AMDRT_CCL_TIMEOUT"], 1..=u32::MAX)?;
        Ok(Self {
            rank,
            size,
            local_rank: matches!(meeting, Meeting::InProcess(_)).then_some(rank),
            timeout: seconds.map_or(DEFAULT_TIMEOUT, |s| Duration::from_secs(s.into())),
            meeting,
        })
    }

    /// Sets how long to wait for the other ranks, in each step of joining and in each later call.
    /// The default is `AMDRT_CCL_TIMEOUT` seconds, or else ten minutes.
    ///
    /// [`join`](Self::join) refuses zero. [`Duration::MAX`] sets no limit.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// This rank's number, from 0.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.size
    }

    /// This rank's number among those on its machine, if the launcher says.
    pub fn local_rank(&self) -> Option<usize> {
        self.local_rank
    }

    /// The device for this rank: the local rank's, among the GPUs of the
    /// [default device](Device::new)'s kind.
    ///
    /// It is the default device itself if that is the CPU or the only such GPU, or if
    /// `AMDRT_DEVICE` gives a number. Without a local rank, the ranks take the GPUs in turn.
    pub fn device(&self) -> Result<Device> {
        let default: Device = Device::new()?;
        let is_chosen: bool = std::env::var("AMDRT_DEVICE").is_ok_and(|name| name.contains(':'));
        if is_chosen || default.backend() == Backend::Cpu {
            return Ok(default);
        }
        let kind = |device: &Device| (device.backend(), device.properties().is_integrated());
        let mut gpus: Vec<Device> = Device::list()?;
        gpus.retain(|gpu| kind(gpu) == kind(&default));
        Ok(gpus.swap_remove(self.gpu_among(gpus.len())?))
    }

    fn gpu_among(&self, count: usize) -> Result<usize> {
        match self.local_rank {
            // A launcher may show each rank only its own GPU.
            _ if count <= 1 => Ok(0),
            None => Ok(self.rank % count),
            Some(local) if local < count => Ok(local),
            Some(local) => {
                let message: String =
                    format!("local rank {local} has no GPU, since there are {count}");
                Err(Error::new(ErrorKind::NotFound, message)
                    .with_remedy("start at most one rank for each GPU of a machine"))
            }
        }
    }

    /// Waits for the other ranks, and sets up the group with this rank on `device`.
    ///
    /// A job may form several groups, if every rank joins them in the same order.
    pub fn join(self, device: &Device) -> Result<Communicator> {
        check_timeout(self.timeout)?;
        let recipe: Result<Recipe> = Recipe::for_device(device);
        let link: Link = match self.meeting {
            Meeting::InProcess(link) => link,
            Meeting::Tcp { .. } if device.backend() == Backend::Cpu => {
                let message: &str = "on the CPU, ranks must be threads of one process";
                return Err(Error::new(ErrorKind::Unsupported, message)
                    .with_remedy("use `Rendezvous::threads`, or give each process a GPU"));
            }
            Meeting::Tcp { address, job } => {
                // A rank that cannot work says so at once, and not after a wait for the others.
                recipe.as_ref().map_err(Error::clone)?;
                tcp::meet(&address, job, (self.rank, self.size), self.timeout)?
            }
        };
        let recipe: Recipe = recipe.inspect_err(|error| link.give_up(error))?;
        Communicator::start(recipe, link, device, self.timeout)
    }
}

fn check_size(size: usize) -> Result<()> {
    match size {
        1..=MAX_RANKS => Ok(()),
        _ => Err(invalid(format!(
            "a group has 1 to {MAX_RANKS} ranks, not {size}"
        ))),
    }
}

/// Elsewhere zero often means no limit. Here it would lose the device at the first collective.
pub(crate) fn check_timeout(timeout: Duration) -> Result<()> {
    match timeout.is_zero() {
        true => Err(invalid("a time-out cannot be zero")
            .with_remedy("use `Duration::MAX` to wait without a limit")),
        false => Ok(()),
    }
}

pub(crate) fn check_rank(rank: usize, size: usize) -> Result<()> {
    match rank < size {
        true => Ok(()),
        false => Err(invalid(format!("a group of {size} has no rank {rank}"))),
    }
}

impl fmt::Debug for Rendezvous {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rendezvous(rank {} of {}", self.rank, self.size)?;
        match &self.meeting {
            Meeting::InProcess(_) => write!(f, " in this process)"),
            Meeting::Tcp { address, .. } => write!(f, " at {address})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rank_takes_its_local_ranks_gpu_or_the_only_one() {
        let mut rendezvous = Rendezvous::tcp(11, 16, "localhost:1").unwrap();
        assert_eq!(rendezvous.gpu_among(8).unwrap(), 3);
        rendezvous.local_rank = Some(5);
        assert_eq!(rendezvous.gpu_among(8).unwrap(), 5);
        assert_eq!(rendezvous.gpu_among(1).unwrap(), 0);
        assert_eq!(
            rendezvous.gpu_among(5).unwrap_err().kind(),
            ErrorKind::NotFound
        );
    }
}
