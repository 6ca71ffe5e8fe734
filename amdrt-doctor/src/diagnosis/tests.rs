//! Set-up faults, on fake `/dev` and `/sys` trees and with what the runtimes would answer.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use super::*;
use crate::Severity::{self, Note, Problem};
use crate::fake::Fake;

const NODES: &str = "sys/class/kfd/kfd/topology/nodes";

impl Fake {
    fn card(self, bus: u32, vendor: &str, driver: &str) -> Self {
        let slot = format!("sys/bus/pci/devices/0000:{bus:02x}:00.0");
        let fake = self
            .file(&format!("{slot}/vendor"), vendor)
            .file(&format!("{slot}/class"), "0x030000\n")
            .file(&format!("{slot}/device"), "0x744c\n")
            .file(&format!("{slot}/revision"), "0xc8\n");
        let link = fake.machine.root.join(slot).join("driver");
        symlink(format!("../../drivers/{driver}"), link).unwrap();
        fake
    }

    /// A card that the kernel has as node `node`, on bus `node + 2`.
    fn radeon(self, node: u32, version: u32) -> Self {
        let (location, minor) = ((node + 2) << 8, 127 + node);
        let properties = format!(
            "cpu_cores_count 0\nsimd_count 192\nwave_front_size 32\ngfx_target_version {version}\n\
             location_id {location}\ndomain 0\ndrm_render_minor {minor}\n"
        );
        self.card(node + 2, "0x1002", "amdgpu")
            .file(
                &format!("{NODES}/0/properties"),
                "cpu_cores_count 8\nsimd_count 0\n",
            )
            .file(&format!("{NODES}/{node}/properties"), &properties)
            .file(
                &format!("{NODES}/{node}/io_links/0/properties"),
                "node_to 0\nflags 1\n",
            )
            .file(
                &format!("{NODES}/{node}/mem_banks/0/properties"),
                "size_in_bytes 4096\n",
            )
            .file("dev/kfd", "")
            .file(&format!("dev/dri/renderD{minor}"), "")
            .file(
                &format!("sys/class/drm/renderD{minor}/device/vendor"),
                "0x1002\n",
            )
    }

    fn without(self, path: &str) -> Self {
        fs::remove_file(self.machine.root.join(path)).unwrap();
        self
    }

    /// Makes a device file one that not even root can open, and lists its group as `group`.
    fn locked(self, path: &str, group: &str, members: &str) -> Self {
        let fake = self.without(path).file(&format!("{path}/x"), "");
        let id = fs::metadata(fake.machine.root.join(path)).unwrap().gid();
        fake.file(
            "etc/group",
            &format!("video:x:99999:\n{group}:x:{id}:{members}\n"),
        )
    }

    fn examined(&self, hip: Runtime, cuda: Runtime, others: &[(LibraryId, State)]) -> Report {
        let mut libraries: Vec<Library> =
            (others.iter().map(|&(id, state)| Library::new(id, state))).collect();
        for (id, runtime) in [(LibraryId::Hip, &hip), (LibraryId::Cuda, &cuda)] {
            libraries.push(match runtime {
                Runtime::Absent => Library::new(id, State::Missing),
                _ => Library::new(id, State::Loaded),
            });
        }
        let (runtimes, mut findings) = ([(Backend::Hip, hip), (Backend::Cuda, cuda)], Vec::new());
        let gpus = conclude(&self.machine, &runtimes, &libraries, &mut findings);
        Report { gpus, findings }
    }

    fn with_hip(&self, hip: Runtime) -> Report {
        self.examined(hip, Runtime::Absent, &[])
    }
}

struct Report {
    gpus: Vec<Gpu>,
    findings: Vec<Finding>,
}

impl Report {
    /// Asserts that there is one finding, and gives its text.
    #[track_caller]
    fn only(&self, severity: Severity, code: &str, parts: &[&str]) -> String {
        let [finding] = &self.findings[..] else {
            panic!("{:#?}", self.findings);
        };
        assert_eq!(
            (finding.severity, finding.code),
            (severity, code),
            "{finding:?}"
        );
        let text = format!(
            "{} {}",
            finding.summary,
            finding.remedy().unwrap_or_default()
        );
        for part in parts {
            assert!(text.contains(part), "no `{part}` in: {text}");
        }
        text
    }
}

fn offered(device: &str, bus: u32, target: &str) -> Offered {
    Offered {
        device: device.into(),
        name: "Card".into(),
        target: target.into(),
        pci: Some(format!("0000:{bus:02x}:00.0")),
        ..Offered::default()
    }
}

fn offers(target: &str) -> Runtime {
    Runtime::Offers(vec![offered("hip:0", 3, target)])
}

fn refuses() -> Runtime {
    Runtime::Refuses("no device".into())
}

fn radeon() -> Fake {
    Fake::new().radeon(1, 110_000)
}

#[test]
fn no_gpu_is_a_note_with_or_without_rocm() {
    for hip in [Runtime::Absent, refuses()] {
        Fake::new().with_hip(hip).only(Note, "no_gpu", &["CPU"]);
    }
}

#[test]
fn a_working_card_has_no_finding() {
    let report = radeon().with_hip(offers("gfx1100"));
    assert!(report.findings.is_empty(), "{:?}", report.findings);
    assert_eq!(report.gpus.len(), 1);
    assert_eq!(report.gpus[0].pcie_atomics(), Some(true));
}

#[test]
fn a_card_is_described_with_no_rocm_at_all() {
    let names = "# list\n1.0.0\n744C,\tC1,\tOther\n744C,\tC8,\tAMD Radeon RX 7900 XTX\n";
    let fake = (Fake::new().radeon(1, 90_010))
        .file("usr/share/libdrm/amdgpu.ids", names)
        .file("sys/module/amdgpu/version", "6.12.12\n");
    let report = fake.with_hip(Runtime::Absent);
    report.only(Problem, "gpu_unreachable", &["install ROCm", "ROCM_PATH"]);
    let gpu = &report.gpus[0];
    assert_eq!((gpu.name(), gpu.device()), ("AMD Radeon RX 7900 XTX", None));
    assert_eq!(
        (gpu.real_target(), gpu.wave_size()),
        (Some("gfx90a"), Some(32))
    );
    assert_eq!(
        (gpu.memory_bytes(), gpu.driver()),
        (Some(4096), Some("amdgpu 6.12.12"))
    );
}

#[test]
fn missing_device_files_name_the_container_flags() {
    let report = radeon().without("dev/kfd").with_hip(refuses());
    report.only(
        Problem,
        "gpu_unreachable",
        &["--device=/dev/kfd --device=/dev/dri"],
    );
    let report = radeon().without("dev/dri/renderD128").with_hip(refuses());
    report.only(
        Problem,
        "gpu_unreachable",
        &["no render node", "--device=/dev/dri"],
    );
}

#[test]
fn a_locked_device_file_names_its_real_group() {
    for path in ["dev/kfd", "dev/dri/renderD128"] {
        let report = radeon().locked(path, "gpus", "").with_hip(refuses());
        let text = report.only(
            Problem,
            "gpu_unreachable",
            &[path, "usermod -aG gpus", "--group-add"],
        );
        assert!(!text.contains("--device"), "{text}");
    }
}

#[test]
fn a_member_of_the_group_is_told_to_log_in_again() {
    let fake = radeon()
        .locked("dev/kfd", "gpus", "a,tester")
        .set("USER", "tester");
    fake.with_hip(refuses())
        .only(Problem, "gpu_unreachable", &["newgrp gpus"]);
}

#[test]
fn nobody_is_told_to_join_roots_group() {
    let report = radeon().locked("dev/kfd", "root", "").with_hip(refuses());
    assert!(
        !report
            .only(Problem, "gpu_unreachable", &["udev"])
            .contains("usermod")
    );
}

#[test]
fn a_card_that_another_driver_holds_is_explained() {
    let report = Fake::new()
        .card(3, "0x1002", "vfio-pci")
        .with_hip(refuses());
    report.only(Problem, "gpu_unreachable", &["0000:03:00.0", "vfio-pci"]);
}

#[test]
fn wsl_gets_advice_only_when_hip_fails() {
    let fake = Fake::new().file("dev/dxg", "");
    fake.with_hip(refuses())
        .only(Problem, "gpu_unreachable", &["ROCm for WSL"]);
    let working = fake.with_hip(offers("gfx1100"));
    assert!(working.findings.is_empty() && working.gpus[0].driver().unwrap().contains("dxg"));

    let geforce = Runtime::Offers(vec![offered("cuda:0", 1, "sm_89")]);
    (fake.examined(Runtime::Absent, geforce, &[])).only(Note, "gpu_unreachable", &["WSL"]);
}

#[test]
fn an_override_shows_the_real_and_the_reported_target() {
    for (version, value, real, reported, severity) in [
        (100_301, "10.3.0", "gfx1031", "gfx1030", Note),
        (110_003, "11.0.0", "gfx1103", "gfx1100", Note),
        (110_000, "11.0.0", "gfx1100", "gfx1100", Note),
        (120_001, "11.0.0", "gfx1201", "gfx1100", Problem),
        (100_100, "10.3.0", "gfx1010", "gfx1030", Problem),
        (90_006, "9.0.10", "gfx906", "gfx90a", Problem),
    ] {
        let fake = Fake::new()
            .radeon(1, version)
            .set("HSA_OVERRIDE_GFX_VERSION", value);
        let report = fake.with_hip(offers(reported));
        report.only(severity, "gfx_override", &[value, real, reported]);
        let gpu = &report.gpus[0];
        assert_eq!(
            (gpu.real_target(), gpu.reported_target()),
            (Some(real), Some(reported))
        );
    }
}

#[test]
fn an_override_that_rocm_rejects_is_a_problem() {
    for value in ["", "gfx1100", "11.0", "11.0.0.0"] {
        let report = radeon()
            .set("HSA_OVERRIDE_GFX_VERSION", value)
            .with_hip(offers("gfx1100"));
        report.only(Problem, "gfx_override", &["unset HSA_OVERRIDE_GFX_VERSION"]);
    }
}

#[test]
fn an_override_for_one_node_leaves_the_other_alone() {
    let fake = radeon()
        .radeon(2, 100_306)
        .set("HSA_OVERRIDE_GFX_VERSION_2", "10.3.0");
    let both = vec![
        offered("hip:0", 3, "gfx1100"),
        offered("hip:1", 4, "gfx1030"),
    ];
    (fake.with_hip(Runtime::Offers(both))).only(Note, "gfx_override", &["hip:1", "gfx1036"]);
}

#[test]
fn without_a_topology_an_override_makes_the_real_target_unknown() {
    let fake = Fake::new()
        .file("dev/dxg", "")
        .set("HSA_OVERRIDE_GFX_VERSION", "11.0.0");
    let report = fake.with_hip(offers("gfx1100"));
    report.only(Note, "gfx_override", &["hides its real target"]);
    assert_eq!(report.gpus[0].real_target(), None);
}

#[test]
fn hiding_every_gpu_is_a_problem_and_hiding_one_is_a_note() {
    for name in [
        "HIP_VISIBLE_DEVICES",
        "ROCR_VISIBLE_DEVICES",
        "CUDA_VISIBLE_DEVICES",
    ] {
        let report = radeon().set(name, "7").with_hip(refuses());
        report.only(Problem, "gpu_unreachable", &[&format!("unset {name}")]);
    }
    let fake = radeon().radeon(2, 100_306).set("HIP_VISIBLE_DEVICES", "1");
    let report = fake.with_hip(Runtime::Offers(vec![offered("hip:0", 4, "gfx1036")]));
    report.only(
        Note,
        "gpu_hidden",
        &["0000:03:00.0", "HIP_VISIBLE_DEVICES=1"],
    );
    let targets: Vec<_> = report
        .gpus
        .iter()
        .map(|gpu| (gpu.device(), gpu.real_target()))
        .collect();
    assert_eq!(
        targets,
        [(Some("hip:0"), Some("gfx1036")), (None, Some("gfx1100"))]
    );
}

#[test]
fn a_simulated_chip_is_read_from_its_own_topology() {
    let fake = (radeon().without("dev/kfd"))
        .file(
            "model/nodes/1/properties",
            "simd_count 16\ngfx_target_version 90402\n",
        )
        .set("HSA_MODEL_TOPOLOGY", "@/model")
        .set("HIP_VISIBLE_DEVICES", "3");
    let mut report = fake.with_hip(refuses());
    assert_eq!(report.findings.pop().unwrap().code, "simulated");
    report.only(Problem, "gpu_unreachable", &["unset HIP_VISIBLE_DEVICES"]);
    let targets: Vec<_> = report.gpus.iter().map(Gpu::real_target).collect();
    assert_eq!(targets, [Some("gfx942")]);
}

#[test]
fn a_list_that_has_the_first_gpu_is_not_blamed() {
    let report = radeon().set("HIP_VISIBLE_DEVICES", "0").with_hip(refuses());
    report.only(Problem, "gpu_unreachable", &["dmesg"]);
}

#[test]
fn a_second_card_that_a_container_lacks_names_its_render_node() {
    let fake = radeon().radeon(2, 110_000).without("dev/dri/renderD129");
    (fake.with_hip(offers("gfx1100"))).only(Note, "gpu_hidden", &["--device=/dev/dri/renderD129"]);
}

#[test]
fn missing_pcie_atomics_are_seen_by_the_kernel_or_by_hip() {
    let link = format!("{NODES}/1/io_links/0/properties");
    let report = radeon()
        .file(&link, "node_to 0\nflags 13\n")
        .with_hip(offers("gfx1100"));
    report.only(Problem, "no_pcie_atomics", &["printf", "slot"]);
    for (integrated, severity) in [(false, Problem), (true, Note)] {
        let mut card = offered("hip:0", 3, "gfx1100");
        (card.atomics, card.integrated) = (Some(false), integrated);
        (radeon().with_hip(Runtime::Offers(vec![card]))).only(severity, "no_pcie_atomics", &[]);
    }
}

#[test]
fn a_missing_library_is_a_problem_only_if_nothing_works_without_it() {
    for (id, state, severity, code, consequence) in [
        (
            LibraryId::Hiprtc,
            State::Missing,
            Problem,
            "library_missing",
            "no kernel",
        ),
        (
            LibraryId::Rocblas,
            State::Missing,
            Note,
            "library_missing",
            "own kernels",
        ),
        (
            LibraryId::Rocfft,
            State::Missing,
            Note,
            "library_missing",
            "FFTs",
        ),
        (
            LibraryId::Rccl,
            State::Missing,
            Note,
            "library_missing",
            "collectives",
        ),
        (
            LibraryId::Miopen,
            State::Broken,
            Problem,
            "library_broken",
            "own kernels",
        ),
    ] {
        let report = radeon().examined(offers("gfx1100"), Runtime::Absent, &[(id, state)]);
        report.only(severity, code, &[id.name(), consequence]);
    }
}

#[test]
fn an_nvidia_card_without_cuda_is_a_problem_unless_an_amd_one_works() {
    let facts = "proc/driver/nvidia/gpus/0000:09:00.0/information";
    let fake = Fake::new()
        .card(9, "0x10de", "nvidia")
        .file(facts, "Model: \t NVIDIA L4\n");
    let report = fake.with_hip(Runtime::Absent);
    report.only(Problem, "gpu_unreachable", &["--gpus all"]);
    assert_eq!(
        (report.gpus[0].vendor(), report.gpus[0].name()),
        ("nvidia", "NVIDIA L4")
    );
    (fake.radeon(1, 110_000).with_hip(offers("gfx1100"))).only(Note, "gpu_unreachable", &[]);
}

/// The findings on two installations, of which HIP has loaded from the newer.
fn mixed(variables: &[(&str, &str)], mapped: &str) -> Report {
    let mut fake = Fake::new()
        .file("opt/rocm-7.2/lib/libamdhip64.so.7", "")
        .file("opt/rocm-7.2/.info/version", "7.2.0\n")
        .file("opt/rocm-6.4/lib/libamdhip64.so.6.4.60401", "");
    for (name, value) in variables {
        fake = fake.set(name, value);
    }
    let under_root = |path: &str| fake.machine.root.join(path).display().to_string();
    let mut hip = Library::new(LibraryId::Hip, State::Loaded);
    hip.path = Some(under_root("opt/rocm-7.2/lib/libamdhip64.so.7"));
    let found = installations::list(&fake.machine, &[hip]);
    Report {
        gpus: Vec::new(),
        findings: mixing::findings(&fake.machine, &found, &[under_root(mapped)]),
    }
}

#[test]
fn two_installations_are_a_problem_only_when_both_are_in_use() {
    let own = "opt/rocm-7.2/lib/libhsa-runtime64.so.1";
    mixed(&[], own).only(Note, "other_installation", &["7.2.0 in", "6.4.60401 in"]);
    let stray = mixed(&[], "opt/rocm-6.4/lib/libhsa-runtime64.so.1");
    stray.only(
        Problem,
        "mixed_installations",
        &["together", "export ROCM_PATH="],
    );

    let old = ("LD_LIBRARY_PATH", "@/opt/rocm-6.4/lib");
    let split = mixed(&[("ROCM_PATH", "@/opt/rocm-7.2"), old], own);
    split.only(
        Problem,
        "mixed_installations",
        &["LD_LIBRARY_PATH leads to 6.4"],
    );
    let chosen = mixed(&[("AMDRT_ROCM_LIB_DIR", "@/opt/rocm-7.2/lib"), old], own);
    chosen.only(Note, "mixed_installations", &[]);
}

#[test]
fn a_prefix_variable_that_leads_nowhere_is_named() {
    let mut report = mixed(&[("ROCM_PATH", "@/opt/rocm-5.7")], "x");
    report.findings.remove(0);
    report.only(Note, "stale_variable", &["rocm-5.7", "rocm-7.2`"]);
}
