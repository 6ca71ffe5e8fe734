//! The checks of the command, the wheel and the C library.

use crate::fixture::Project;

const MODULE: &str = "bindings/python/amdrt/__init__.py";

#[test]
#[ignore = "needs GCC, pkg-config, Python and PyPI"]
fn a_sound_project_passes_every_check() {
    let outcome = Project::new().check("", 0);
    assert_eq!(outcome.stdout.lines().count(), 10);
    assert_eq!(outcome.stdout.matches("the answer is 42").count(), 4);
    outcome
        .says("4 of libamdrt.so and 5 of libamdrt_cuda.so")
        .says("0.1.0 in 15 places");
}

#[test]
#[ignore = "needs GCC"]
fn a_command_that_fails_or_gives_no_remedy_is_refused() {
    let project = Project::new();
    project
        .edit("cuda/src/lib.rs", "CUDA_SUCCESS", "WRONG")
        .check("cli", 1)
        .says("cuGetErrorName(0) gave \"WRONG\"");
    project
        .edit("cli/src/main.rs", "cargo xtask install", "harder")
        .check("cli", 1)
        .says("does not advise `cargo xtask install`");
    project
        .write("amdrt/src/answer.txt", "41")
        .check("cli", 1)
        .says("`amdrt selftest` ended with");
}

#[test]
#[ignore = "needs GCC and pkg-config"]
fn symbols_are_compared_in_both_directions_and_flags_must_link() {
    Project::new()
        .edit("bindings/c/amdrt.c", "amdrt_handler", "amdrt_hidden")
        .edit("cuda/src/lib.rs", "cuWait_ptsz", "cuHidden")
        .edit("cuda/src/lib.rs", "cuWait_v2", "cuWait_v3")
        .edit("bindings/c/install", " -lamdrt", "")
        .check("c symbols", 1)
        .says("undefined reference to `amdrt_answer'")
        .says("amdrt.h declares amdrt_handler, which libamdrt.so does not export (and 4 more)")
        .says("libamdrt.so exports amdrt_hidden,")
        .says("a CUDA header declares cuWait_ptsz,")
        .says("a CUDA header declares cuWait_v2,")
        .says("libamdrt_cuda.so exports cuHidden,");
}

#[test]
#[ignore = "needs Python and PyPI"]
fn a_wheel_that_does_not_import_is_refused() {
    Project::new()
        .write(MODULE, "from . import _native")
        .check("wheel", 1)
        .says("the wheel does not import")
        .says("ImportError");
}

#[test]
#[ignore = "needs GCC, pkg-config, Python and PyPI"]
fn installed_files_must_be_typed_tagged_and_in_step() {
    let project = Project::new();
    project.shell("rm bindings/python/amdrt/py.typed bindings/python/amdrt/*.pyi");
    project
        .edit("bindings/python/backend.py", "cp38-abi3", "py3-none")
        .edit("bindings/python/backend.py", "0.1.0", "0.1.1")
        .edit(MODULE, "0.1.0", "0.1.2")
        .edit("bindings/c/amdrt.h", "PATCH 0", "PATCH 3")
        .edit("bindings/c/amdrt.h", "0.1.0", "0.1.8")
        .edit("bindings/c/amdrt.c", "1000", "2000")
        .edit("bindings/c/amdrt.c", "0.1.0", "0.1.4")
        .edit("bindings/c/install", "Version: 0.1.0", "Version: 0.1.5")
        .edit("bindings/c/install", "\"0.1.0\"", "\"0.1.6\"")
        .edit(
            "cli/src/main.rs",
            "env!(\"CARGO_PKG_VERSION\")",
            "\"0.1.7\"",
        )
        .check("wheel versions", 1)
        .says("the wheel lacks py.typed")
        .says("the wheel lacks _native.pyi")
        .says("is not for Python's stable ABI")
        .says("the wheel's metadata is 0.1.1")
        .says("amdrt.__version__ is 0.1.2")
        .says("AMDRT_VERSION_MAJOR.MINOR.PATCH is 0.1.3")
        .says("AMDRT_VERSION is 0.1.3")
        .says("AMDRT_VERSION_STRING is 0.1.8")
        .says("amdrt_version() is 0.2.0")
        .says("amdrt_version_string() is 0.1.4")
        .says("amdrt.pc is 0.1.5")
        .says("the CMake package is 0.1.6")
        .says("`amdrt --version` is 0.1.7");
}
