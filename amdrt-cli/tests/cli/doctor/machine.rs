//! A machine in a temporary folder, with vendor libraries and programs that the tests write.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::common::amdrt;

/// A HIP 7.2 with one gfx1100. The offsets are those of `hipDeviceProp_tR0600`.
pub const HIP: &str = r#"
    int hipInit(void) { return 0; }
    int hipRuntimeGetVersion(int *version) { *version = 70253211; return 0; }
    int hipGetDeviceCount(int *count) { ENUMERATING; *count = 1; return 0; }
    int hipGetDevicePropertiesR0600(char *bytes, int device) {
        strcpy(bytes, "Mock Radeon");
        *(long *)(bytes + 288) = 1L << 34;
        *(int *)(bytes + 308) = 32;
        strcpy(bytes + 1160, "gfx1100");
        return 0;
    }"#;

pub struct Machine(tempfile::TempDir);

impl Machine {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(relative)
    }

    pub fn file(self, relative: &str, text: &str) -> Self {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
        self
    }

    pub fn script(self, relative: &str, body: &str) -> Self {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        amdrt_testkit::write_script(&self.path(relative), body);
        self
    }

    /// Compiles C, in which `ON_LOAD { … }` runs when the library is opened.
    pub fn library(self, relative: &str, source: &str) -> Self {
        let head = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\
                    #include <unistd.h>\n\
                    #define ON_LOAD __attribute__((constructor)) static void on_load(void)\n";
        let machine = self
            .file("mock.c", &format!("{head}{source}"))
            .file(relative, "");
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-o"]);
        cc.args([machine.path(relative), machine.path("mock.c")]);
        assert!(cc.status().expect("a C compiler named cc").success());
        machine
    }

    /// Adds [`HIP`], which runs the C statement `enumerating` when it is asked for its GPUs.
    pub fn hip(self, enumerating: &str) -> Self {
        self.library(
            "rocm/libamdhip64.so.7",
            &HIP.replace("ENUMERATING", enumerating),
        )
    }

    /// The command, seeing only this machine's devices and the libraries in its `rocm` and `cuda`.
    pub fn amdrt(&self, arguments: &[&str]) -> Command {
        let mut command = amdrt();
        command.args(arguments).arg("--root").arg(self.path(""));
        command.env_clear().env("PATH", self.path("bin"));
        command.env("AMDRT_ROCM_LIB_DIR", self.path("rocm"));
        command.env("AMDRT_CUDA_LIB_DIR", self.path("cuda"));
        // No override keeps out the real driver, if there is one.
        command.env("CUDA_VISIBLE_DEVICES", "");
        command
    }
}

/// The first object of `list` whose `key` is `value`.
#[track_caller]
pub fn entry<'a>(list: &'a Value, key: &str, value: &str) -> &'a Value {
    let found = list
        .as_array()
        .unwrap()
        .iter()
        .find(|one| one[key] == value);
    found.unwrap_or_else(|| panic!("no {key} {value} in {list:#}"))
}

#[track_caller]
pub fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

/// Waits for the process whose id is in `file` to end, and fails if it does not.
#[track_caller]
pub fn assert_ends(file: PathBuf) {
    let stat = format!("/proc/{}/stat", fs::read_to_string(file).unwrap().trim());
    let start = std::time::Instant::now();
    while fs::read_to_string(&stat).is_ok_and(|text| !text.contains(") Z")) {
        assert!(start.elapsed() < amdrt_testkit::patience(), "it still runs");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}
