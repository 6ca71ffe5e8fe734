//! Ranks that are processes, on the vendor's library. `checks/run` runs these on simulated chips.
//!
//! The libraries refuse two ranks on one GPU unless they seem to be on different machines, so each
//! gets a host id of its own, and they talk through sockets on the loopback interface.

use std::io::{Read, Seek};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use amdrt::ErrorKind::{Communication, DeviceLost, Driver, Unsupported};
use amdrt::interop::lose_device;
use amdrt::{DeviceBuffer, Stream};
use amdrt_ccl::{Communicator, Op, Rendezvous};
use amdrt_testkit::{device, patience, reserved_port};

use crate::common::{join, refused, stall};

/// How many ranks run the whole suite.
const RANKS_VARIABLE: &str = "AMDRT_TEST_RANKS";
/// A folder in which ranks leave word for each other.
const NOTES_VARIABLE: &str = "AMDRT_TEST_NOTES";

/// Runs this test binary as the first `started` ranks of `size`, and gives how each ended.
fn launch(
    started: usize,
    size: usize,
    arguments: &[&str],
    one_host: bool,
) -> Vec<(ExitStatus, String)> {
    let (port, notes) = (reserved_port(), tempfile::tempdir().unwrap());
    let start = |rank: usize| {
        let log = tempfile::tempfile().unwrap();
        let child = Command::new(std::env::current_exe().unwrap())
            .args(arguments)
            .args(["--test-threads=1", "--nocapture"])
            .envs(
                [
                    ("RANK", rank),
                    ("WORLD_SIZE", size),
                    ("MASTER_PORT", port.into()),
                ]
                .map(|(name, n)| (name, n.to_string())),
            )
            .envs([
                ("MASTER_ADDR", "127.0.0.1"),
                ("NCCL_SOCKET_IFNAME", "lo"),
                ("NCCL_IB_DISABLE", "1"),
            ])
            .env(
                "NCCL_HOSTID",
                format!("host{}", if one_host { 0 } else { rank }),
            )
            .env("AMDRT_DEVICE", device().to_string())
            .env(NOTES_VARIABLE, notes.path())
            .stdout(log.try_clone().unwrap())
            .stderr(log.try_clone().unwrap())
            .spawn();
        (child.unwrap(), log)
    };
    let ranks: Vec<_> = (0..started).map(start).collect();
    let deadline = Instant::now() + patience();
    let finish = |(mut child, mut log): (std::process::Child, std::fs::File)| {
        while child.try_wait().unwrap().is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(20));
        }
        child.kill().unwrap();
        let (status, mut output) = (child.wait().unwrap(), Vec::new());
        log.rewind()
            .and_then(|()| log.read_to_end(&mut output))
            .unwrap();
        let output = String::from_utf8_lossy(&output).into_owned();
        println!("---- a rank ended with {status}\n{output}");
        (status, output)
    };
    ranks.into_iter().map(finish).collect()
}

struct Job {
    started: usize,
    size: usize,
    one_host: bool,
    /// The rank that calls [`die`].
    victim: Option<usize>,
}

const PAIR: Job = Job {
    started: 2,
    size: 2,
    one_host: false,
    victim: None,
};

impl Job {
    /// Runs `body` as the calling test in each rank's process. All but the victim must exit with 0.
    fn run(self, body: impl FnOnce(usize)) {
        if let Ok(rank) = std::env::var("RANK") {
            return body(rank.parse().unwrap());
        }
        let test = std::thread::current().name().unwrap().to_owned();
        let ends = launch(
            self.started,
            self.size,
            &[&test, "--exact", "--ignored"],
            self.one_host,
        );
        for (rank, (status, output)) in ends.iter().enumerate() {
            match self.victim == Some(rank) {
                true => assert!(
                    status.code().is_none() && output.contains("dying"),
                    "rank {rank}"
                ),
                false => assert!(
                    status.success() && output.contains("1 passed"),
                    "rank {rank}"
                ),
            }
        }
    }
}

fn note(word: &str) -> PathBuf {
    PathBuf::from(std::env::var_os(NOTES_VARIABLE).unwrap()).join(word)
}

fn say(word: &str) {
    std::fs::write(note(word), "").unwrap();
}

/// Waits until another rank has [said](say) `word`. The launcher ends a rank that waits too long.
fn hear(word: &str) {
    while !note(word).exists() {
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Ends this process as the system does when it is out of memory.
fn die() -> ! {
    println!("dying");
    let _ = Command::new("sh").args(["-c", "kill -KILL $PPID"]).status();
    loop {
        std::thread::park();
    }
}

/// A group that has worked once, so that its ranks are connected.
fn warm_group() -> (Communicator, Stream, DeviceBuffer<u32>) {
    let mut group = join().unwrap();
    let stream = group.device().stream().unwrap();
    let mut data = stream.filled(1000, 1u32).unwrap();
    group
        .all_reduce_in_place(&stream, &mut data, Op::Sum)
        .unwrap();
    assert_eq!(stream.download(&data).unwrap(), [group.size() as u32; 1000]);
    group.barrier(&stream).unwrap();
    (group, stream, data)
}

#[test]
#[ignore = "needs a GPU"]
fn the_suite_passes_on_several_ranks() {
    let size = std::env::var(RANKS_VARIABLE).map_or(2, |text| text.parse().unwrap());
    let modules = [
        "disagreement::",
        "misuse::",
        "ordering::",
        "transfers::",
        "values::",
        "--skip=cpu",
    ];
    for (status, output) in launch(size, size, &modules, false) {
        assert!(status.success() && output.contains("every_operation_works"));
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_rank_that_never_joins_is_named_on_the_others() {
    Job { size: 3, ..PAIR }.run(|rank| {
        // Rank 1's time-out is the short one, so it starts only once rank 0 listens.
        let port: u16 = std::env::var("MASTER_PORT").unwrap().parse().unwrap();
        while rank == 1 && TcpStream::connect(("127.0.0.1", port)).is_err() {
            std::thread::sleep(Duration::from_millis(20));
        }
        let timeout = [patience(), Duration::from_secs(1)][rank];
        let joined = Rendezvous::from_env()
            .unwrap()
            .with_timeout(timeout)
            .join(&device());
        refused(joined, Communication, &["rank 2 did not join"]);
    });
}

#[test]
#[ignore = "needs a GPU"]
fn a_rank_that_is_killed_under_a_waiting_kernel_loses_the_others_device() {
    Job {
        victim: Some(1),
        ..PAIR
    }
    .run(|rank| {
        let (mut group, stream, mut data) = warm_group();
        let _release = (rank == 1).then(|| stall(&stream));
        group
            .all_reduce_in_place(&stream, &mut data, Op::Sum)
            .unwrap();
        if rank == 1 {
            hear("queued");
            die();
        }
        say("queued");
        refused(stream.download(&data), DeviceLost, &["cut off"]);
    });
}

#[test]
#[ignore = "needs a GPU"]
fn a_device_that_another_group_loses_sends_no_result_to_this_one() {
    PAIR.run(|rank| {
        let (mut group, stream, mut data) = warm_group();
        let release = (rank == 1).then(|| stall(&stream));
        group
            .all_reduce_in_place(&stream, &mut data, Op::Sum)
            .unwrap();
        if rank == 1 {
            hear("queued");
            // As the other group does, before its abort lets the stream go on with nonsense.
            lose_device(group.device(), "another group has failed");
            hear("refused");
            return drop(release);
        }
        say("queued");
        refused(
            stream.download(&data),
            DeviceLost,
            &["on rank 1", "another group"],
        );
        say("refused");
    });
}

#[test]
#[ignore = "needs a GPU"]
fn a_rank_whose_stream_is_stuck_loses_every_device_after_the_time_out() {
    PAIR.run(|rank| {
        let (mut group, stream, mut data) = warm_group();
        let release = (rank == 1).then(|| stall(&stream));
        // The time-out also limits the wait for rank 1's call, which must not run out.
        if rank == 0 {
            hear("calling");
            group.set_timeout(Duration::from_secs(4)).unwrap();
        } else {
            say("calling");
        }
        group
            .all_reduce_in_place(&stream, &mut data, Op::Sum)
            .unwrap();
        while rank == 1 && stream.is_idle().is_ok() {
            std::thread::sleep(Duration::from_millis(10));
        }
        // Rank 1's kernel could finish now, which must not make the result good.
        if rank == 1 {
            std::thread::sleep(Duration::from_secs(2));
        }
        drop(release);
        refused(
            stream.download(&data),
            DeviceLost,
            &["on rank 0", "within 4s"],
        );
    });
}

#[test]
#[ignore = "needs a GPU"]
fn when_rank_zero_is_killed_between_calls_the_device_and_its_data_survive() {
    Job {
        victim: Some(0),
        ..PAIR
    }
    .run(|rank| {
        let (mut group, stream, mut data) = warm_group();
        if rank == 0 {
            hear("idle");
            die();
        }
        say("idle");
        let reduced = group.all_reduce_in_place(&stream, &mut data, Op::Sum);
        refused(reduced, Communication, &["rank 0 is gone"]);
        assert_eq!(stream.download(&data).unwrap(), [2; 1000]);
    });
}

#[test]
#[ignore = "needs a GPU"]
fn rank_zero_that_exits_with_a_forgotten_communicator_still_delivers_and_serves() {
    PAIR.run(|rank| {
        let (mut group, stream, mut data) = warm_group();
        group.broadcast(&stream, &mut data, 0).unwrap();
        if rank == 0 {
            stream.fill(&mut data, 9).unwrap();
            group.broadcast(&stream, &mut data, 0).unwrap();
            return std::mem::forget(group);
        }
        let release = stall(&stream);
        group.broadcast(&stream, &mut data, 0).unwrap();
        std::thread::sleep(Duration::from_secs(1));
        drop(release);
        assert_eq!(stream.download(&data).unwrap(), [9; 1000]);
        refused(group.barrier(&stream), Communication, &["rank 0 has left"]);

        // Even this call goes through rank 0's process, whose own communicator has ended by now.
        std::thread::sleep(Duration::from_secs(2));
        let mut copy = stream.zeros::<u32>(1000).unwrap();
        group.exchange(&stream, &data, 1, &mut copy, 1).unwrap();
        assert_eq!(stream.download(&copy).unwrap(), [9; 1000]);
    });
}

#[test]
#[ignore = "needs a GPU"]
fn two_ranks_on_one_gpu_are_refused() {
    Job {
        one_host: true,
        ..PAIR
    }
    .run(|_| {
        // The rank that hears of it second has the other's word for it.
        let error = join().unwrap_err();
        assert!([Driver, Communication].contains(&error.kind()), "{error}");
        assert!(error.to_string().contains("Duplicate GPU"), "{error}");
    });
}

#[test]
#[ignore = "needs a GPU"]
fn a_rank_whose_library_cannot_start_frees_the_one_that_waits_for_it() {
    PAIR.run(|rank| {
        if rank == 1 {
            // SAFETY: this process runs one test, and has opened no library that has threads.
            unsafe { std::env::set_var("NCCL_SOCKET_IFNAME", "=absent") };
        }
        refused(join(), [Communication, Driver][rank], &["CCL failed"]);
        let stream = device().stream().unwrap();
        assert_eq!(
            stream.download(&stream.filled(3, 5u8).unwrap()).unwrap(),
            [5; 3]
        );
    });
}

#[test]
#[ignore = "needs a chip that RCCL lacks"]
fn a_chip_without_kernels_is_refused() {
    refused(
        join(),
        Unsupported,
        &["RCCL has no kernels for gfx", "gfx942"],
    );
}
