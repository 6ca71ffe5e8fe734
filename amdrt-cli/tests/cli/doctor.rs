//! `amdrt doctor`.
#![cfg(target_os = "linux")]

pub mod machine;

use std::process::Stdio;

use crate::common::run;
use machine::{Machine, assert_ends, assert_mentions, entry};

const ROCFFT: &str = r#"
    int rocfft_get_version_string(char *text, size_t room) { strcpy(text, "1.0.36."); return 0; }"#;
const RCCL: &str = "int ncclGetVersion(int *version) { *version = 22707; return 0; }";

#[test]
fn no_gpu_and_no_rocm_is_a_plain_finding() {
    let machine = Machine::new();
    let text = run(&mut machine.amdrt(&["doctor"]), 0).stdout;
    assert_mentions(&text, &["no AMD or NVIDIA GPU", "No problem found"]);
    assert!(!text.contains('\x1b'), "a pipe got colour");

    let report = run(&mut machine.amdrt(&["doctor", "--json"]), 0).json();
    assert_eq!(report["gpus"], serde_json::json!([]));
    assert_eq!(
        entry(&report["findings"], "code", "no_gpu")["severity"],
        "note"
    );
    for name in ["HIP", "hiprtc", "rocBLAS", "rocFFT", "MIOpen", "RCCL"] {
        assert_eq!(
            entry(&report["libraries"], "name", name)["state"],
            "missing"
        );
    }
}

#[test]
fn a_card_that_a_container_lacks_is_a_problem_with_its_remedy() {
    let machine = Machine::new()
        .file("sys/bus/pci/devices/0000:03:00.0/vendor", "0x1002\n")
        .file("sys/bus/pci/devices/0000:03:00.0/class", "0x030000\n");
    let text = run(machine.amdrt(&["doctor"]).env("AMDRT_DEVICE", "hip"), 1).stdout;
    assert_mentions(
        text,
        &[
            "0000:03:00.0",
            "--device=/dev/kfd",
            "HIP is not installed",
            "2 problems",
        ],
    );
}

#[test]
fn an_nvidia_gpu_is_listed_with_its_own_libraries() {
    // The attributes are the two parts of the compute capability, and then the warp's size.
    let driver = r#"
        int cuInit(int flags) { return 0; }
        int cuDriverGetVersion(int *version) { *version = 12080; return 0; }
        int cuDeviceGetCount(int *count) { *count = 1; return 0; }
        int cuDeviceGet(int *device) { return *device = 0; }
        int cuDeviceGetName(char *name) { strcpy(name, "Mock GeForce"); return 0; }
        int cuDeviceGetPCIBusId(char *id) { strcpy(id, "0000:0A:00.0"); return 0; }
        int cuDeviceTotalMem_v2(long *bytes) { *bytes = 3L << 32; return 0; }
        int cuDeviceGetAttribute(int *value, int which) {
            *value = which == 75 ? 8 : which == 76 ? 9 : which == 10 ? 32 : 0;
            return 0;
        }"#;
    let slot = "sys/bus/pci/devices/0000:0a:00.0";
    let machine = (Machine::new().library("cuda/libcuda.so.1", driver))
        .file(&format!("{slot}/vendor"), "0x10de")
        .file(&format!("{slot}/class"), "0x030000")
        .file("dev/nvidiactl", "")
        .file("sys/module/nvidia/version", "570.86.10");
    let text = run(&mut machine.amdrt(&["doctor"]), 1).stdout;
    let card = [
        "cuda:0: Mock GeForce (the default)",
        "sm_89, waves of 32",
        "12.0 GiB",
    ];
    assert_mentions(&text, &card);
    assert_mentions(
        &text,
        &[
            "nvidia 570.86.10",
            "12.8",
            "problem: NVRTC",
            "note: cuDNN",
            "note: NCCL",
        ],
    );
    assert!(
        text.contains("1 problem") && !text.contains("Not available"),
        "{text}"
    );
}

#[test]
fn a_device_variable_that_names_nothing_is_a_problem() {
    let machine = Machine::new();
    let text = run(machine.amdrt(&["doctor"]).env("AMDRT_DEVICE", "gpu"), 1).stdout;
    assert_mentions(text, &["AMDRT_DEVICE", "use cpu, hip"]);
}

#[test]
fn a_library_that_aborts_is_named_and_the_report_survives() {
    let last_words = r#"ON_LOAD { puts("noise"); fputs("\033[2Jno data\n", stderr); abort(); }"#;
    let machine = (Machine::new().hip(""))
        .library("rocm/librocblas.so.5", last_words)
        .library("rocm/librccl.so.1", RCCL)
        .file("rocm/librocfft.so.0", "cut short");
    let report = run(&mut machine.amdrt(&["doctor", "--json"]), 1).json();
    let crash = entry(&report["findings"], "code", "crash");
    assert_mentions(crash, &["rocBLAS crashed", "SIGABRT", "no data", "problem"]);

    let library = |name| entry(&report["libraries"], "name", name);
    let states = ["HIP", "rocBLAS", "rocFFT", "MIOpen", "RCCL"].map(|name| &library(name)["state"]);
    assert_eq!(
        states,
        ["loaded", "crashed", "broken", "not_tried", "loaded"]
    );
    assert_eq!(library("HIP")["version"], "7.2.53211");
    assert_eq!(library("RCCL")["version"], "2.27.7");
    assert_eq!(
        library("RCCL")["path"],
        machine.path("rocm/librccl.so.1").to_str().unwrap()
    );
    assert!(library("RCCL")["support"][0]["supported"].is_null());
    assert_mentions(
        &report["gpus"][0],
        &["Mock Radeon", "gfx1100", "17179869184"],
    );

    let text = run(&mut machine.amdrt(&["doctor"]), 1).stdout;
    assert!(text.contains("no data") && !text.contains('\x1b'), "{text}");
}

#[test]
fn a_library_that_hangs_is_named_and_the_report_survives() {
    let machine = (Machine::new().hip(""))
        .library("rocm/libMIOpen.so.1", "ON_LOAD { for (;;) pause(); }")
        .library("rocm/librccl.so.1", RCCL);
    let report = run(&mut machine.amdrt(&["doctor", "--json", "--timeout=10"]), 1).json();
    assert_mentions(entry(&report["findings"], "code", "hang"), &["MIOpen hung"]);
    assert_eq!(
        entry(&report["libraries"], "name", "MIOpen")["state"],
        "hung"
    );
    assert_eq!(
        entry(&report["libraries"], "name", "RCCL")["state"],
        "loaded"
    );
    assert_eq!(report["default_device"], "hip:0");
}

#[test]
fn a_runtime_that_dies_listing_its_gpus_leaves_the_libraries_known() {
    for ending in ["*(volatile int *)0 = 0", "exit(0)"] {
        let machine = Machine::new()
            .hip(ending)
            .library("rocm/librocfft.so.0", ROCFFT);
        let report = run(&mut machine.amdrt(&["doctor", "--json"]), 1).json();
        assert_mentions(&report["findings"][0], &["HIP crashed", "for its GPUs"]);
        assert_eq!(
            entry(&report["libraries"], "name", "rocFFT")["version"],
            "1.0.36"
        );
    }
}

#[test]
fn a_crash_at_exit_is_a_finding() {
    let source = "__attribute__((destructor)) static void on_exit_(void) { abort(); }";
    let machine = Machine::new().hip("").library("rocm/librccl.so.1", source);
    let report = run(&mut machine.amdrt(&["doctor", "--json"]), 1).json();
    assert_mentions(entry(&report["findings"], "code", "crash"), &["exiting"]);
}

#[test]
fn a_hung_child_ends_with_its_parent() {
    let hang = r#"FILE *file = fopen("new", "w"); fprintf(file, "%d", getpid()); fclose(file);
                  rename("new", "id"); for (;;) pause()"#;
    let machine = Machine::new().hip(hang);
    let mut command = machine.amdrt(&["doctor"]);
    let mut parent = command
        .current_dir(machine.path(""))
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while !machine.path("id").exists() && parent.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    parent.kill().unwrap();
    parent.wait().unwrap();
    assert_ends(machine.path("id"));
}

mod simulated {
    use super::*;
    use crate::common::amdrt;

    #[test]
    #[ignore = "needs the simulated chip"]
    fn the_chip_and_its_libraries_are_shown_as_they_are() {
        let chip = std::env::var("AMDRT_SIM_GFX").unwrap();
        let report = run(amdrt().args(["doctor", "--json", "--timeout=600"]), 0).json();
        let gpu = entry(&report["gpus"], "device", "hip:0");
        assert!(
            gpu["real_target"] == *chip && gpu["simulated"] == true,
            "{gpu}"
        );
        assert_eq!(gpu["wave_size"], if chip == "gfx942" { 64 } else { 32 });
        assert_eq!(gpu["memory_bytes"], 8u64 << 30);
        for name in ["HIP", "hiprtc", "rocBLAS"] {
            let library = entry(&report["libraries"], "name", name);
            assert!(library["version"].is_string(), "{library}");
            let lacking = name == "rocBLAS" && ["gfx1103", "gfx1150"].contains(&&*chip);
            assert_eq!(library["support"][0]["supported"], !lacking, "{library}");
        }
    }

    #[test]
    #[ignore = "needs the simulated chip"]
    fn an_override_does_not_hide_the_real_chip() {
        let chip = std::env::var("AMDRT_SIM_GFX").unwrap();
        let mut command = amdrt();
        command.args(["selftest", "--json", "--timeout=600", "copy-pinned"]);
        let output = command
            .env("HSA_OVERRIDE_GFX_VERSION", "11.0.2")
            .output()
            .unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["device"]["real_target"], *chip, "{report:#}");
        assert_eq!(report["device"]["reported_target"], "gfx1102");
        assert_mentions(
            entry(&report["findings"], "code", "gfx_override"),
            &[&chip, "gfx1102"],
        );
    }
}
