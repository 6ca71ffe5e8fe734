//! Running other programs, with errors that say what they printed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Context, Result, bail};

/// How many of a failed program's last lines an error repeats.
const TAIL_LINES: usize = 40;

/// The cargo that started this program.
pub fn cargo() -> OsString {
    std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into())
}

/// The root of the workspace that holds the current folder.
pub fn workspace_root() -> Result<PathBuf> {
    let manifest: String = Command::new(cargo())
        .args(["locate-project", "--workspace", "--message-format=plain"])
        .text()?;
    let root: Option<&Path> = Path::new(manifest.trim_end()).parent();
    Ok(root.context("cargo named no workspace")?.into())
}

pub trait Run {
    /// Runs the command to its end and gives its standard output. Any status but 0 is an error.
    fn text(&mut self) -> Result<String>;
}

impl Run for Command {
    fn text(&mut self) -> Result<String> {
        let output: Output = self
            .output()
            .with_context(|| format!("cannot start {}", self.get_program().display()))?;
        let stdout: String = String::from_utf8_lossy(&output.stdout).into();
        if output.status.success() {
            return Ok(stdout);
        }
        let stderr: String = String::from_utf8_lossy(&output.stderr).into();
        let is_for_people = |line: &&str| {
            !line.starts_with("{\"reason\":") && !line.trim_start().starts_with("Compiling ")
        };
        let lines: Vec<&str> = (stdout.lines().chain(stderr.lines()))
            .filter(is_for_people)
            .collect();
        bail!(
            "`{}` ended with {}\n{}",
            brief(self),
            output.status,
            lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n")
        )
    }
}

/// The program's name, and its arguments up to the first option.
fn brief(command: &Command) -> String {
    let program: &Path = command.get_program().as_ref();
    let words: Vec<String> = (program.file_name().into_iter())
        .chain(command.get_args())
        .map(|word| word.display().to_string())
        .take_while(|word| !word.starts_with('-'))
        .collect();
    words.join(" ")
}
