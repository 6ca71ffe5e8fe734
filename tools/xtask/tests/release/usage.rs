//! The command line, and what a run leaves alone.

use crate::fixture::Project;

#[test]
fn bad_usage_exits_2() {
    let project = Project::new();
    project.xtask("release-check wheels", 2).says("wheel");
    project.xtask("install", 2).says("PREFIX");
    project.xtask("bindings --rocm7 .", 2).says("--rocm6");
    project.xtask("bindings --check", 2).says("--rocm7");
}

#[test]
fn a_shallow_detached_and_dirty_clone_is_checked_and_left_as_it_was() {
    let project = Project::new();
    project.shell(
        "touch amdrt/deleted.txt; git add .
        for n in 1 2; do git -c user.name=test -c user.email= commit --allow-empty -m $n; done
        cd ..; mv checkout origin; git clone --depth 1 \"file://$PWD/origin\" checkout
        cd checkout; git checkout --detach; rm amdrt/deleted.txt; echo 7 >amdrt/src/answer.txt",
    );
    let state = || project.shell("find . -printf '%p %s %T@\\n' | sort");
    let before = state();
    let outcome = project.xtask("release-check --debug git metadata packages", 0);
    outcome.says("the answer is 7");
    let lines: Vec<_> = outcome
        .stdout
        .lines()
        .map(|line| line[..15].trim())
        .collect();
    assert_eq!(lines, ["ok     metadata", "ok     packages", "ok     git"]);
    assert_eq!(state(), before);
}

#[test]
fn a_work_folder_that_could_lose_files_is_refused() {
    let project = Project::new();
    project.write("../work/tree/mine.txt", "mine");
    project.check("metadata", 1).says("holds other files");
    assert_eq!(project.read("../work/tree/mine.txt"), "mine");
    project
        .xtask("release-check --work target/new", 1)
        .says("inside the checkout");
    assert!(!project.at("target").exists());
}
