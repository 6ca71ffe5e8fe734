//! `amdrt run`, from an installation whose library is a mock.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use crate::common::run;

#[test]
fn a_program_gets_our_library_under_nvidias_names() {
    let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let at = |name: &str| home.path().join(name);
    fs::create_dir(at("bin")).unwrap();
    fs::create_dir(at("lib")).unwrap();
    fs::hard_link(env!("CARGO_BIN_EXE_amdrt"), at("bin/amdrt")).unwrap();
    let start = |program: &[&str]| {
        let mut command = Command::new(at("bin/amdrt"));
        command.args(["run", "--"]).args(program).current_dir(&home);
        command
            .env("AMDRT_CACHE_DIR", at("cache"))
            .env("TMPDIR", home.path());
        command.env("LD_LIBRARY_PATH", "/mine");
        command
    };
    let said = run(&mut start(&["true"]), 1).stderr;
    assert!(said.contains("libamdrt_cuda.so") && said.contains("cargo xtask install"));

    fs::write(
        at("library.c"),
        "int cuInit(int flags) { return flags + 40; }",
    )
    .unwrap();
    fs::write(
        at("client.c"),
        "int cuInit(int); int main(int n, char **a) { return cuInit(n); }",
    )
    .unwrap();
    let build = "cc -shared -fPIC library.c -o lib/libamdrt_cuda.so && cp lib/*.so libcuda.so.1 && \
        cc client.c -L. -l:libcuda.so.1 -o client && rm libcuda.so.1";
    run(Command::new("sh").args(["-c", build]).current_dir(&home), 0);
    run(&mut Command::new(at("client")), 127);
    run(&mut start(&["./client", "--help", "--"]), 43);

    let search = || run(&mut start(&["printenv", "LD_LIBRARY_PATH"]), 0).stdout;
    let path = search();
    let links = std::path::Path::new(path.strip_suffix(":/mine\n").unwrap());
    assert!(links.starts_with(at("cache")));
    assert_eq!(links.metadata().unwrap().permissions().mode() & 0o077, 0);
    for name in [
        "libnvrtc.so.12",
        "libcublas.so.13",
        "libcufft.so.11",
        "libcudart.so",
    ] {
        assert!(links.join(name).is_file(), "{name}");
    }
    // A folder that others can write to is passed over.
    fs::set_permissions(at("cache/cuda"), fs::Permissions::from_mode(0o777)).unwrap();
    assert!(search().contains("/amdrt-cuda-"));

    assert_eq!(
        start(&["sh", "-c", "kill $$"]).status().unwrap().signal(),
        Some(15)
    );
    assert!(
        run(&mut start(&["./absent"]), 127)
            .stderr
            .contains("absent")
    );
}
