//! Collectives between GPUs for [`amdrt`], on RCCL and NCCL.
//!
//! A *rank* is a thread or a process with a device. It holds a [`Rendezvous`], joins its group
//! with it, and gets a [`Communicator`]. Every call is safe, is compared with the other ranks'
//! calls before any data moves, and is queued on a [`Stream`](amdrt::Stream).
//!
//! Under torchrun, mpirun or srun, or alone:
//!
//! ```no_run
//! use amdrt_ccl::{Communicator, Op};
//!
//! let mut group = Communicator::from_env()?;
//! let stream = group.device().stream()?;
//! let mut gradient = stream.filled(1000, group.rank() as f32)?;
//! group.all_reduce_in_place(&stream, &mut gradient, Op::Average)?;
//! # Ok::<(), amdrt::Error>(())
//! ```
//!
//! With a thread for each rank, which is also how the CPU back end runs several:
//!
//! ```
//! use amdrt_ccl::{Op, Rendezvous};
//!
//! let work = |rendezvous: Rendezvous| -> amdrt::Result<Vec<u32>> {
//!     let mut group = rendezvous.join(&amdrt::Device::cpu()?)?;
//!     let stream = group.device().stream()?;
//!     let mut data = stream.upload(&[1, group.rank() as u32])?;
//!     group.all_reduce_in_place(&stream, &mut data, Op::Sum)?;
//!     stream.download(&data)
//! };
//! let ranks = Rendezvous::threads(4)?.into_iter();
//! let threads: Vec<_> = ranks.map(|rank| std::thread::spawn(move || work(rank))).collect();
//! for thread in threads {
//!     assert_eq!(thread.join().unwrap()?, [4, 6]);
//! }
//! # Ok::<(), amdrt::Error>(())
//! ```

mod collectives;
mod communicator;
mod element;
mod engine;
mod group;
mod job;
mod launcher;
mod rendezvous;
mod support;
mod tcp;
mod transfers;

pub use communicator::Communicator;
pub use element::{Element, Op};
pub use rendezvous::Rendezvous;

static_assertions::assert_impl_all!(Communicator: Send, Sync, std::fmt::Debug);
static_assertions::assert_impl_all!(Rendezvous: Send, Sync, std::fmt::Debug);
