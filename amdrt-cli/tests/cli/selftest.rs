//! `amdrt selftest`.
#![cfg(target_os = "linux")]

use std::process::Command;

use serde_json::Value;

use crate::common::{amdrt, run};
use crate::doctor::machine::{Machine, assert_ends, assert_mentions, entry};

fn on_cpu(arguments: &[&str]) -> Command {
    let mut command = amdrt();
    command
        .args(["selftest", "--device=cpu", "--json"])
        .args(arguments);
    command
}

fn verdicts(report: &Value) -> Vec<&str> {
    let checks = report["checks"].as_array().unwrap().iter();
    checks
        .map(|check| check["verdict"].as_str().unwrap())
        .collect()
}

#[test]
fn every_check_passes_on_the_default_device() {
    let report = run(amdrt().args(["selftest", "--json", "--timeout=600"]), 0).json();
    assert_eq!(
        report["device"]["device"],
        amdrt_testkit::device().to_string()
    );
    assert_eq!(verdicts(&report), ["passed"; 23]);
    for check in report["checks"].as_array().unwrap() {
        let number = |value: &Value| value.as_f64().unwrap();
        let (error, tolerance) = (number(&check["error"]), number(&check["tolerance"]));
        // An inexact check with no error at all would be comparing a result with itself.
        assert!(
            error <= tolerance && (error > 0.0) == (tolerance > 0.0),
            "{check}"
        );
        assert!(check["engine"].is_string() && check["speed"]["per_second"].is_number());
    }
}

#[test]
fn filters_pick_checks_and_unknown_names_are_bad_usage() {
    let text = run(
        amdrt().args(["selftest", "--device=cpu", "FFT-f32", "pinned"]),
        0,
    )
    .stdout;
    assert_mentions(
        text,
        &["fft-f32", "RustFFT", "copy-pinned", "2 of 2 checks passed"],
    );
    let ran = run(amdrt().args(["selftest", "gemm", "absent"]), 2);
    assert_mentions(ran.stderr, &["absent", "gemm-bf16"]);
    let ran = run(amdrt().args(["selftest", "--device=gpu"]), 2);
    assert_mentions(ran.stderr, &["hip:N"]);
}

#[test]
fn an_absent_device_runs_nothing_and_fails() {
    let machine = Machine::new();
    let report = run(
        &mut machine.amdrt(&["selftest", "--json", "--device=hip", "fft"]),
        1,
    )
    .json();
    assert!(report["device"].is_null() && report["passed"] == false);
    assert_eq!(verdicts(&report), ["not_run"; 2]);
    assert_mentions(&report["findings"][0], &["HIP"]);
}

#[test]
fn a_check_that_cannot_run_is_no_pass() {
    let report = run(on_cpu(&["wave", "fft-f32"]).env("CXX", "/absent/c++"), 1).json();
    assert_eq!(verdicts(&report), ["unsupported", "passed"]);
}

#[test]
fn a_crash_or_a_hang_spoils_only_its_own_check() {
    let machine = Machine::new()
        .script("crashes", "kill -ABRT $PPID")
        .script("hangs", "echo $$ > id; exec sleep 600");
    // The check that passes has the same time-out, on a machine that may be busy.
    for (compiler, timeout, verdict) in [
        ("crashes", "--timeout=600", "crashed"),
        ("hangs", "--timeout=10", "hung"),
    ] {
        let mut command = on_cpu(&[timeout, "wave", "softmax-f32"]);
        command
            .current_dir(machine.path(""))
            .env("CXX", machine.path(compiler));
        assert_eq!(verdicts(&run(&mut command, 1).json()), [verdict, "passed"]);
    }
    assert_ends(machine.path("id"));
}

#[test]
fn the_report_keeps_overrides_and_no_names() {
    let machine = Machine::new().file("proc/sys/kernel/hostname", "rig7\n");
    let mut command = machine.amdrt(&["selftest", "--json", "--device=cpu", "wave"]);
    command.envs([
        ("USER", "tester"),
        ("HOME", "/home/tester"),
        ("CXX", "/home/tester/bin/c++"),
        ("MIOPEN_USER_DB_PATH", "/opt/rig7/tester"),
        ("HSA_OVERRIDE_GFX_VERSION", "10.3.0"),
        ("AMD_API_KEY", "secret"),
    ]);
    let ran = run(&mut command, 1);
    for private in ["tester", "rig7", "secret"] {
        assert!(!ran.stdout.contains(private), "{}", ran.stdout);
    }
    let variables = &ran.json()["system"]["variables"];
    assert_eq!(
        entry(variables, "name", "HSA_OVERRIDE_GFX_VERSION")["value"],
        "10.3.0"
    );
}

mod simulated {
    use super::*;

    fn selftest(filters: &str, corrupt: Option<&str>, status: i32) -> Value {
        let mut command = amdrt();
        command
            .args(["selftest", "--json", "--timeout=600"])
            .args(filters.split(' '));
        command.envs(corrupt.map(|mnemonics| ("AMDRT_SIM_CORRUPT", mnemonics)));
        run(&mut command, status).json()
    }

    #[test]
    #[ignore = "needs the simulated chip"]
    fn a_sound_chip_passes_and_a_faulty_one_is_caught() {
        let filters = "copy kernel atomics wave gemm-f32 gemm-f16-f32 fft-f32 graph";
        let sound = selftest(filters, None, 0);
        assert_eq!(verdicts(&sound), ["passed"; 11]);
        assert_eq!(sound["device"]["simulated"], true);

        let products = "v_fma*,v_pk_fma*,v_wmma*,v_mfma*";
        let faulty = selftest(filters, Some(products), 1);
        let verdict = |name| &entry(&faulty["checks"], "name", name)["verdict"];
        for name in ["kernel-float", "gemm-f32", "gemm-f16-f32", "fft-f32"] {
            assert_eq!(verdict(name), "wrong", "{name}");
        }
        assert_eq!(verdict("copy-device"), "passed");
        assert_eq!(faulty["findings"][0]["code"], "wrong_result");
    }
}
