//! Ranks on the CPU, in two steps that cannot deadlock.
//!
//! Before the ranks agree, each queues a copy of its input. Afterwards each queues the work that
//! waits for the copies and fills its output. So a stream waits only for work that was queued
//! earlier, even if ranks share a stream or a buffer, and no rank touches another's memory.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use amdrt::interop::{Access, lose_device, name_work};
use amdrt::{Device, Result, Stream};

use crate::group::{Link, Parcel, Parcels};
use crate::job::{Job, Kind};
use crate::support::{Deadline, lock};

type Bytes = Arc<Vec<u8>>;

/// A copy of a rank's input, once its stream has got that far.
#[derive(Default)]
pub(crate) struct Staged {
    copy: Mutex<Option<Result<Bytes, &'static str>>>,
    made: Condvar,
}

impl Staged {
    /// Only the first outcome counts.
    fn settle(&self, outcome: Result<Bytes, &'static str>) {
        lock(&self.copy).get_or_insert(outcome);
        self.made.notify_all();
    }

    fn wait(&self, deadline: Deadline) -> Result<Bytes, &'static str> {
        let waited =
            (self.made).wait_timeout_while(lock(&self.copy), deadline.left(), |c| c.is_none());
        let outcome = waited.unwrap_or_else(PoisonError::into_inner).0.clone();
        outcome.unwrap_or(Err("its stream did not get there within the time-out"))
    }
}

/// Releases the waiting ranks if the work that holds it is dropped without running.
struct Promise(Arc<Staged>);

impl Drop for Promise {
    fn drop(&mut self) {
        self.0.settle(Err("its device was lost"));
    }
}

/// Queues the copy of this rank's input, if any rank needs it.
///
/// # Safety
///
/// The job's input lies in `uses`.
pub(super) unsafe fn stage(
    link: &Link,
    stream: &Stream,
    job: Job,
    uses: &[Access<'_>],
) -> Result<Option<Parcel>> {
    if !job.reads(link.rank) {
        return Ok(None);
    }
    let staged: Arc<Staged> = Arc::default();
    let parcel: Parcel = Parcel::Staged(Arc::clone(&staged));
    // SAFETY: the work reads only the input, which the CPU keeps in host memory.
    unsafe {
        stream.enqueue(uses, move |context| {
            name_work("input of a collective");
            let promise: Promise = Promise(Arc::clone(&staged));
            context.run_on_host(move || {
                let input: &[u8] =
                    std::slice::from_raw_parts(job.input.start.get(), job.input.bytes);
                promise.0.settle(copy_of(input));
            })
        })
    }?;
    Ok(Some(parcel))
}

fn copy_of(input: &[u8]) -> Result<Bytes, &'static str> {
    let mut copy: Vec<u8> = Vec::new();
    (copy.try_reserve_exact(input.len())).map_err(|_| "there was no memory for a copy")?;
    copy.extend_from_slice(input);
    Ok(Arc::new(copy))
}

/// Queues the work that fills this rank's output, if it has one.
///
/// # Safety
///
/// The job's output lies in what `uses` declares as written.
pub(super) unsafe fn finish(
    link: &Link,
    stream: &Stream,
    job: Job,
    uses: &[Access<'_>],
    parcels: Parcels,
    timeout: Duration,
) -> Result<()> {
    let rank: usize = link.rank;
    if !job.writes(rank) {
        return Ok(());
    }
    // SAFETY: the work writes only the output, which the CPU keeps in host memory.
    unsafe {
        stream.enqueue(uses, move |context| {
            name_work(job.kind.name());
            let (parcels, device): (Parcels, Device) = (Arc::clone(&parcels), context.device());
            context.run_on_host(
                move || match inputs(job, &parcels, Deadline::after(timeout)) {
                    Ok(inputs) => {
                        let output: &mut [u8] = std::slice::from_raw_parts_mut(
                            job.output.start.get(),
                            job.output.bytes,
                        );
                        compute(job.kind, rank, &inputs, output);
                    }
                    Err(reason) => _ = lose_device(&device, &reason),
                },
            )
        })
    }
}

/// The inputs that the job needs, in order of rank.
fn inputs(job: Job, parcels: &Parcels, deadline: Deadline) -> Result<Vec<Bytes>, String> {
    let is_needed = |rank: usize| match job.kind {
        Kind::Transfer { from, .. } => from == Some(rank),
        _ => true,
    };
    let wait = |(&rank, parcel): (&usize, &Parcel)| match parcel {
        Parcel::Staged(staged) if is_needed(rank) => Some(staged.wait(deadline).map_err(|why| {
            format!("a collective was cut off: rank {rank} gave no input, since {why}")
        })),
        _ => None,
    };
    parcels.iter().filter_map(wait).collect()
}

/// The ranks have agreed, so the inputs have the lengths that `kind` implies.
fn compute(kind: Kind, rank: usize, inputs: &[Bytes], output: &mut [u8]) {
    let len: usize = output.len();
    let parts = |at: usize| -> Vec<&[u8]> { inputs.iter().map(|all| &all[at..at + len]).collect() };
    match kind {
        Kind::AllReduce(how) | Kind::Reduce(how, _) => how.apply(&parts(0), output),
        Kind::ReduceScatter(how) => how.apply(&parts(rank * len), output),
        Kind::Broadcast(_) | Kind::AllGather | Kind::Transfer { .. } => {
            for (index, input) in inputs.iter().enumerate() {
                output[index * input.len()..][..input.len()].copy_from_slice(input);
            }
        }
    }
}
