//! The project, and running xtask in it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

/// Its files. Each starts at a line `--- PATH`.
const FILES: &str = include_str!("project.txt");

pub struct Project(tempfile::TempDir);

pub struct Outcome {
    pub stdout: String,
    all: String,
}

impl Outcome {
    #[track_caller]
    pub fn says(&self, wanted: &str) -> &Self {
        assert!(self.all.contains(wanted), "no `{wanted}` in:\n{}", self.all);
        self
    }
}

impl Project {
    /// A repository in which nothing is committed.
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for file in FILES.split("--- ").skip(1) {
            let (name, text) = file.split_once('\n').unwrap();
            project.write(name, text);
        }
        for folder in ["amdrt", "cli", "cuda"] {
            for name in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
                project.write(&format!("{folder}/{name}"), &project.read(name));
            }
        }
        let script = project.at("bindings/c/install");
        fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
        project.shell("git init");
        project
    }

    pub fn at(&self, name: &str) -> PathBuf {
        self.0.path().join("checkout").join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.at(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) -> &Self {
        fs::create_dir_all(self.at(name).parent().unwrap()).unwrap();
        fs::write(self.at(name), text).unwrap();
        self
    }

    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no `{old}`");
        self.write(name, &text.replace(old, new))
    }

    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        self.run(Command::new("sh").args(["-ec", script]), 0).stdout
    }

    #[track_caller]
    pub fn xtask(&self, arguments: &str, status: i32) -> Outcome {
        let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
        self.run(xtask.args(arguments.split(' ')), status)
    }

    /// The work folder is kept from one call to the next.
    #[track_caller]
    pub fn check(&self, checks: &str, status: i32) -> Outcome {
        let arguments = format!("release-check --debug --work ../work {checks}");
        self.xtask(arguments.trim_end(), status)
    }

    /// Git has no identity, and cargo has `../registry` in place of crates.io.
    #[track_caller]
    fn run(&self, command: &mut Command, status: i32) -> Outcome {
        let home = self.0.path();
        fs::create_dir_all(home.join("registry")).unwrap();
        for (name, _) in std::env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"GIT_") || name == "CARGO_TARGET_DIR" {
                command.env_remove(name);
            }
        }
        let output = command
            .current_dir(self.at(""))
            .env("CARGO_HOME", home.join("cargo"))
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .output()
            .unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        let all = stdout.clone() + &String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{all}");
        Outcome { stdout, all }
    }
}
