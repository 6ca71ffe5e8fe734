//! The checks that need only cargo and git.

use crate::fixture::Project;

const NAME: &str = "name = \"amdrt\"\n";

#[test]
fn missing_and_unusable_metadata_is_named() {
    Project::new()
        .edit("amdrt/Cargo.toml", "description = \"The runtime\"", "")
        .edit(
            "cli/Cargo.toml",
            "keywords.workspace = true",
            "keywords = [\"a b\"]",
        )
        .edit("cli/Cargo.toml", "rust-version.workspace = true", "")
        .write("cli/README.md", "")
        .write("cuda/README.md", "See [the manual](docs/c.md).")
        .check("metadata", 1)
        .says("amdrt has no description (and 4 more)")
        .says("amdrt-cli has no readme")
        .says("amdrt-cli has no rust-version")
        .says("amdrt-cli has the keyword `a b`")
        .says("amdrt-cuda has a readme that links to docs/c.md");
}

#[test]
fn a_package_with_too_much_or_too_little_is_refused() {
    let project = Project::new();
    project.shell("rm cli/LICENSE-MIT; head -c 10500000 /dev/urandom >cuda/src/weights");
    project
        .write("cuda/LICENSE-APACHE", "../LICENSE-APACHE")
        .write("amdrt/notes.txt", "")
        .check("packages", 1)
        .says("amdrt holds notes.txt")
        .says("amdrt-cli lacks the text of LICENSE-MIT")
        .says("amdrt-cuda lacks the text of LICENSE-APACHE")
        .says("and crates.io takes 10485760");
}

#[test]
fn an_excluded_file_fails_though_an_earlier_run_built_that_version() {
    let project = Project::new();
    project.check("packages crates readme", 0);
    project
        .edit(
            "amdrt/Cargo.toml",
            NAME,
            &format!("{NAME}exclude = [\"*.txt\"]\n"),
        )
        .check("packages crates readme", 1)
        .says("amdrt lacks src/answer.txt")
        .says("amdrt does not build from its package")
        .says("failed checks: packages, readme, crates");
}

#[test]
fn a_crate_cannot_borrow_a_feature_or_a_file_from_another() {
    let project = Project::new();
    for source in [
        "pub use amdrt::extra;",
        "const _: &str = include_str!(\"../../amdrt/README.md\");",
    ] {
        project
            .write("cuda/src/lib.rs", source)
            .shell("cargo check");
        project.check("crates", 1).says("amdrt-cuda does not build");
    }
}

#[test]
fn the_readmes_program_runs_on_the_present_source_and_must_succeed() {
    let project = Project::new();
    let answers = |answer: &str| {
        project
            .check("readme git", 0)
            .stdout
            .matches(answer)
            .count()
    };
    assert_eq!(answers("the answer is 42"), 2);
    project.write("amdrt/src/answer.txt", "43\n");
    assert_eq!(answers("the answer is 43"), 2);

    project
        .edit("amdrt/README.md", "println!", "panic!")
        .check("readme", 1)
        .says("the program in the readme of the package amdrt");
    project
        .edit("README.md", "amdrt::answer", "amdrt::extra")
        .check("readme git", 1)
        .says("cannot find function `extra`")
        .says("failed checks: readme, git");
    project
        .write("README.md", "")
        .check("git", 1)
        .says("there is no rust block");
}

#[test]
fn a_crate_from_the_registry_never_stands_in_for_a_package() {
    Project::new()
        .write("../registry/old/.cargo-checksum.json", r#"{"files":{}}"#)
        .write(
            "../registry/old/Cargo.toml",
            "[package]\nname = \"amdrt\"\nversion = \"0.0.9\"",
        )
        .write("../registry/old/src/lib.rs", "")
        .edit(
            "cuda/Cargo.toml",
            "{ path = \"../amdrt\", version = \"0.1.0\" }",
            "\"0.0.9\"",
        )
        .check("crates", 1)
        .says("amdrt 0.0.9 would come from a registry");
}

#[test]
fn a_manifest_that_is_out_of_step_is_named() {
    Project::new()
        .edit(
            "cli/Cargo.toml",
            "\nversion.workspace = true",
            "\nversion = \"0.1.1\"",
        )
        .edit("cuda/Cargo.toml", "\"0.1.0\"", "\"0.1\"")
        .check("versions", 1)
        .says("amdrt-cli is 0.1.1, and amdrt is 0.1.0")
        .says("amdrt-cuda's requirement of amdrt is 0.1, and");
}
