//! Trains a small network on several ranks, each with a share of the data, and checks that the
//! weights are those that one rank gets with all of it.

mod model;

use std::process::ExitCode;
use std::thread::ScopedJoinHandle;

use amdrt::{Backend, Device, DeviceBuffer, Stream};
use amdrt_ccl::{Communicator, Op, Rendezvous};
use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use model::Model;

const SAMPLES: usize = 256;
const RATE: f32 = 0.1 / SAMPLES as f32;
/// Ranks add the same numbers in another order, which moves the last bits.
const TOLERANCE: f32 = 1e-4;

/// Trains a small network on several ranks, and compares it with one rank's
///
/// Under torchrun, mpirun or srun, each process is a rank. Otherwise the ranks are threads.
#[derive(Parser)]
#[command(name = "train")]
struct Arguments {
    /// Ranks in this process [default: one for each GPU, or 4 on the CPU]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..=SAMPLES as i64))]
    threads: Option<u16>,
    /// Steps of gradient descent
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
}

fn main() -> ExitCode {
    amdrt_examples::finish(run(&Arguments::parse()))
}

fn run(arguments: &Arguments) -> Result<()> {
    let launched: Rendezvous = Rendezvous::from_env()?;
    if launched.size() > 1 {
        ensure!(
            arguments.threads.is_none(),
            "--threads cannot be used under a launcher"
        );
        ensure!(
            launched.size() <= SAMPLES,
            "there are only {SAMPLES} samples to share"
        );
        return rank(launched, arguments.steps);
    }
    let threads: usize = (arguments.threads).map_or_else(default_threads, |n| Ok(n.into()))?;
    let ranks: Vec<Rendezvous> = Rendezvous::threads(threads)?;
    std::thread::scope(|scope| {
        let start = |seat: Rendezvous| scope.spawn(|| rank(seat, arguments.steps));
        let running: Vec<ScopedJoinHandle<'_, Result<()>>> = ranks.into_iter().map(start).collect();
        // From the last, since that is the one that finds no GPU.
        (running.into_iter().rev())
            .try_for_each(|rank| rank.join().map_err(|_| anyhow!("a rank panicked"))?)
    })
}

fn default_threads() -> Result<usize> {
    let default: Device = Device::new()?;
    if default.backend() == Backend::Cpu {
        return Ok(4);
    }
    let mut devices: Vec<Device> = Vec::new();
    for seat in Rendezvous::threads(SAMPLES)? {
        match seat.device() {
            Ok(device) if !devices.contains(&device) => devices.push(device),
            _ => break,
        }
    }
    Ok(devices.len())
}

/// All that one rank does.
fn rank(rendezvous: Rendezvous, steps: u32) -> Result<()> {
    let (rank, size): (usize, usize) = (rendezvous.rank(), rendezvous.size());
    let device: Device = rendezvous.device()?;
    let mut group: Communicator =
        (rendezvous.join(&device)).with_context(|| format!("rank {rank}"))?;
    let stream: Stream = device.stream()?;

    // Each rank draws other weights, and then takes rank 0's.
    let mut model: Model = Model::new(
        &stream,
        SAMPLES * rank / size..SAMPLES * (rank + 1) / size,
        rank,
    )?;
    group.broadcast(&stream, &mut model.weights, 0)?;
    for step in 1..=steps {
        model.differentiate(&stream)?;
        group.all_reduce_in_place(&stream, &mut model.gradient, Op::Sum)?;
        model.descend(&stream, RATE)?;
        if step == 1 || step == steps || step % 50 == 0 {
            let mut error: DeviceBuffer<f32> = stream.upload(&[model.squared_error(&stream)?])?;
            group.reduce_in_place(&stream, &mut error, Op::Sum, 0)?;
            if rank == 0 {
                println!(
                    "step {step:4}  loss {:.6}",
                    stream.download(&error)?[0] / SAMPLES as f32
                );
            }
        }
    }

    let mut everyones: DeviceBuffer<f32> = stream.zeros(size * model.weights.len())?;
    group.all_gather(&stream, &model.weights, &mut everyones)?;
    let everyones: Vec<f32> = stream.download(&everyones)?;
    if rank == 0 {
        let alone: Vec<f32> = train_alone(&stream, steps)?;
        let gaps = everyones
            .iter()
            .zip(alone.iter().cycle())
            .map(|(a, b)| (a - b).abs());
        let gap: f32 = gaps.max_by(f32::total_cmp).unwrap_or(f32::NAN);
        ensure!(
            gap < TOLERANCE,
            "a weight differs from one rank's by {gap:e}"
        );
        println!(
            "world size {size} on {}: every rank's weights match one rank's to {gap:.1e}",
            device.backend()
        );
    }
    Ok(())
}

/// The same training, with all samples and no collective.
fn train_alone(stream: &Stream, steps: u32) -> Result<Vec<f32>> {
    let mut model: Model = Model::new(stream, 0..SAMPLES, 0)?;
    for _ in 0..steps {
        model.differentiate(stream)?;
        model.descend(stream, RATE)?;
    }
    Ok(stream.download(&model.weights)?)
}
