//! `cargo xtask install`.

use crate::fixture::Project;

#[test]
fn both_files_are_installed_and_a_failed_build_replaces_neither() {
    let project = Project::new();
    project.xtask("install --debug ../prefix", 0);
    let listed =
        project.shell("cd ../prefix; find . -type f -perm -100 | sort; bin/amdrt --version");
    assert_eq!(listed, "./bin/amdrt\n./lib/libamdrt_cuda.so\namdrt 0.1.0\n");

    let state = || project.shell("find ../prefix -type f | sort | xargs cksum");
    let before = state();
    project.edit("cuda/src/lib.rs", "cuWait", "cuSleep");
    project.edit("cli/src/main.rs", "fn main", "fn other");
    project
        .xtask("install --debug ../prefix", 1)
        .says("`main` function not found");
    assert_eq!(state(), before);
}

#[test]
fn a_prefix_that_cannot_be_written_is_refused_before_any_build() {
    let project = Project::new();
    project
        .xtask("install README.md", 1)
        .says("cannot write in");
    assert!(!project.at("target").exists());
}
