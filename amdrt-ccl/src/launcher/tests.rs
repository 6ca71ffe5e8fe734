use super::*;

fn placement(variables: &str) -> Result<Placement> {
    let lookup = |wanted: &str| {
        let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
        pairs
            .rfind(|&(name, _)| name == wanted)
            .map(|(_, value)| value.into())
    };
    Environment(&lookup).placement()
}

fn address(variables: &str) -> String {
    placement(variables).unwrap().root.unwrap().0.to_string()
}

const TORCH: &str = "RANK=5 WORLD_SIZE=8 LOCAL_RANK=1 MASTER_ADDR=node1";
const MPI: &str = "OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=4 OMPI_COMM_WORLD_LOCAL_RANK=0";
const SLURM: &str = "SLURM_PROCID=3 SLURM_NTASKS=16 SLURM_LOCALID=3 SLURM_JOB_NODELIST=n[01-04,7]";

#[test]
fn the_innermost_launcher_gives_the_place() {
    let place = |variables: &str| {
        let found = placement(variables).unwrap();
        (found.rank, found.size, found.local_rank)
    };
    assert_eq!(place(&format!("{SLURM} {MPI} {TORCH}")), (5, 8, Some(1)));
    assert_eq!(
        place(&format!("{SLURM} {MPI} MASTER_ADDR=a")),
        (2, 4, Some(0))
    );
    assert_eq!(place(SLURM), (3, 16, Some(3)));
    assert_eq!(
        place(&format!("{SLURM} SLURM_STEP_NUM_TASKS=4")),
        (3, 4, Some(3))
    );
    assert_eq!(place("RANK=0 WORLD_SIZE=1"), (0, 1, None));
    assert_eq!(place("RANK= MASTER_ADDR=a"), (0, 1, None));
    // A batch script, and then a step of its job.
    assert_eq!(place(&format!("{SLURM} SLURM_TASK_PID=9")), (0, 1, None));
    assert_eq!(
        place(&format!("{SLURM} SLURM_TASK_PID=9 SLURM_STEP_ID=0")).1,
        16
    );
}

#[test]
fn the_port_is_the_launchers_unless_torchrun_has_it() {
    let agent = "TORCHELASTIC_USE_AGENT_STORE=True";
    for (more, expected) in [
        (String::new(), "node1:29500"),
        (
            "MASTER_PORT=1234 TORCHELASTIC_USE_AGENT_STORE=False".into(),
            "node1:1234",
        ),
        (format!("MASTER_PORT=29500 {agent}"), "node1:19500"),
        (format!("MASTER_PORT=12345 {agent}"), "node1:22345"),
        (format!("MASTER_PORT=65535 {agent}"), "node1:15535"),
        (
            format!("MASTER_PORT=29500 {agent} AMDRT_CCL_PORT=77"),
            "node1:77",
        ),
        ("MASTER_ADDR=fd00::1".into(), "[fd00::1]:29500"),
        ("MASTER_ADDR=[fe80::1%eth0]".into(), "[fe80::1%eth0]:29500"),
    ] {
        assert_eq!(address(&format!("{TORCH} {more}")), expected);
    }
}

#[test]
fn steps_and_jobs_without_a_port_get_different_ones() {
    let of =
        |job: u32, step: u32| address(&format!("{SLURM} SLURM_JOB_ID={job} SLURM_STEP_ID={step}"));
    assert!(of(70, 0) != of(70, 1) && of(70, 0) != of(71, 0));
    assert!(of(70, 0).starts_with("n01:2"));
}

#[test]
fn open_mpi_on_one_machine_needs_no_address() {
    assert_eq!(
        address(&format!("{MPI} OMPI_COMM_WORLD_LOCAL_SIZE=4")),
        "127.0.0.1:29500"
    );
}

#[test]
fn a_node_list_gives_its_first_host() {
    for (list, host) in [
        ("solo", "solo"),
        ("a,b[1-2]", "a"),
        ("n[7,01-04],m", "n7"),
        ("rack[02-03]gpu[1,8].ib,z", "rack02gpu1.ib"),
    ] {
        assert_eq!(
            address(&format!("{SLURM} SLURM_STEP_NODELIST={list}")),
            format!("{host}:29500")
        );
    }
}

#[test]
fn a_bad_value_is_an_error_that_names_its_variable() {
    for (base, bad) in [
        (TORCH, "RANK=8"),
        (TORCH, "RANK=-1"),
        (TORCH, "WORLD_SIZE=0"),
        (TORCH, "WORLD_SIZE=1025"),
        (TORCH, "WORLD_SIZE="),
        (TORCH, "RANK="),
        (TORCH, "LOCAL_RANK=one"),
        (TORCH, "MASTER_ADDR="),
        (TORCH, "MASTER_ADDR=node1:29500"),
        (TORCH, "MASTER_PORT=0"),
        (TORCH, "MASTER_PORT=65536"),
        (TORCH, "AMDRT_CCL_PORT=http"),
        (MPI, "MASTER_ADDR="),
        (MPI, "OMPI_COMM_WORLD_SIZE=2.5"),
        (SLURM, "SLURM_JOB_NODELIST=n[01"),
        (SLURM, "SLURM_JOB_NODELIST=n[]"),
        (SLURM, "SLURM_JOB_NODELIST=,"),
    ] {
        let error = placement(&format!("{base} {bad}")).unwrap_err();
        let (name, _) = bad.split_once('=').unwrap();
        assert_eq!(error.kind(), amdrt::ErrorKind::InvalidArgument);
        assert!(error.to_string().contains(name), "{bad}: {error}");
    }
}
