//! The folder in which the checks work, and what several of them need, which is made once.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use cargo_metadata::{Metadata, MetadataCommand, Package};
use tempfile::TempDir;

use super::files::{self, Entry, Files};
use super::{c, cli, packages, wheel};
use crate::process::{self, Run};

/// Marks a folder as one whose contents may be replaced.
const MARKER: &str = ".amdrt-release-check";

/// Gives every debug build under the work folder one cheap profile, whatever its workspace asks
/// for, so that they share what they compile.
const DEBUG_PROFILE: &str = "\
[profile.dev]
debug = false
debug-assertions = false
overflow-checks = false
incremental = false
package.gemm-f32.opt-level = 0
package.gemm-f64.opt-level = 0
";

/// Variables that could lead a program back to the checkout, or to another installation.
const MISLEADING: [&str; 6] = [
    "CARGO_BUILD_BUILD_DIR",
    "DESTDIR",
    "PKG_CONFIG_PATH",
    "PYTHONHOME",
    "PYTHONPATH",
    "VIRTUAL_ENV",
];

pub struct Work {
    pub debug: bool,
    /// The copy of the working tree, which is a git repository of one commit.
    pub tree: PathBuf,
    pub files: Files,
    pub commit: String,
    /// The workspace's members.
    pub members: Vec<Package>,
    folder: PathBuf,
    _temporary: Option<TempDir>,
    packages: Once<packages::Packages>,
    cli: Once<PathBuf>,
    wheel: Once<wheel::Installed>,
    c: Once<PathBuf>,
}

/// Something that is made at most once, or the first line of why it could not be.
type Once<T> = OnceLock<Result<T, String>>;

fn once<T>(cell: &Once<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    let mut fresh: Option<anyhow::Error> = None;
    let made: &Result<T, String> = cell.get_or_init(|| {
        make().map_err(|error| {
            let text: String = format!("{:#}", fresh.insert(error));
            text.lines().next().unwrap_or_default().into()
        })
    });
    (made.as_ref()).map_err(|line| fresh.unwrap_or_else(|| anyhow!("as in another check, {line}")))
}

impl Work {
    /// Copies the working tree into `kept`, or else into a temporary folder.
    pub fn new(kept: Option<&Path>, debug: bool) -> Result<Self> {
        let root: PathBuf = process::workspace_root()?.canonicalize()?;
        let (folder, temporary): (PathBuf, Option<TempDir>) = match kept {
            Some(folder) => (claim(folder, &root)?, None),
            None => {
                let temporary: TempDir = TempDir::with_prefix("amdrt-release-")?;
                (claim(temporary.path(), &root)?, Some(temporary))
            }
        };
        let mut work: Self = Self {
            debug,
            tree: folder.join("tree"),
            files: files::from_checkout(&root)?,
            commit: String::new(),
            members: Vec::new(),
            folder,
            _temporary: temporary,
            packages: Once::new(),
            cli: Once::new(),
            wheel: Once::new(),
            c: Once::new(),
        };
        fs::write(work.fresh(".cargo")?.join("config.toml"), DEBUG_PROFILE)?;
        work.fresh("kernels")?;
        files::mirror(&work.files, &work.tree)?;
        work.commit = work.commit_tree()?;
        work.members = work.metadata(&work.tree, &["--no-deps"])?.packages;
        Ok(work)
    }

    /// Commits the copy with none of the user's settings. The same files give the same commit.
    fn commit_tree(&self) -> Result<String> {
        let git = |arguments: &[&str]| {
            let mut command: Command = self.command("git", &self.tree);
            for role in ["AUTHOR", "COMMITTER"] {
                command.env(format!("GIT_{role}_NAME"), "release-check");
                command.env(format!("GIT_{role}_EMAIL"), "");
                command.env(format!("GIT_{role}_DATE"), "2000-01-01T00:00:00Z");
            }
            command.env("GIT_CONFIG_GLOBAL", "/dev/null");
            command.env("GIT_CONFIG_NOSYSTEM", "1");
            command.args(arguments).text()
        };
        git(&["init"])?;
        git(&["add", "--all", "--force"])?;
        git(&["commit", "--message=The working tree"])?;
        Ok(git(&["rev-parse", "HEAD"])?.trim().into())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// An empty folder.
    pub fn fresh(&self, name: &str) -> Result<PathBuf> {
        let folder: PathBuf = self.path(name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        Ok(folder)
    }

    /// A command that runs in `folder`, builds in the shared target folder, and sees nothing of
    /// the checkout.
    pub fn command(&self, program: impl AsRef<OsStr>, folder: &Path) -> Command {
        let mut command: Command = Command::new(program);
        for (name, _) in env::vars_os() {
            let is_gits: bool = name.as_encoded_bytes().starts_with(b"GIT_");
            if is_gits || MISLEADING.iter().any(|other| name == *other) {
                command.env_remove(name);
            }
        }
        command
            .current_dir(folder)
            .env("CARGO_TARGET_DIR", self.path("target"))
            .env("CARGO_TERM_COLOR", "never")
            .env("AMDRT_CACHE_DIR", self.path("kernels"))
            .env("LD_LIBRARY_PATH", library_path());
        command
    }

    pub fn cargo(&self, folder: &Path) -> Command {
        self.command(process::cargo(), folder)
    }

    /// Cargo's option for the chosen profile.
    pub fn profile(&self) -> &'static str {
        if self.debug {
            "--profile=dev"
        } else {
            "--profile=release"
        }
    }

    pub fn metadata(&self, folder: &Path, options: &[&str]) -> Result<Metadata> {
        let mut cargo: Command = self.cargo(folder);
        cargo.args(["metadata", "--format-version=1"]).args(options);
        Ok(MetadataCommand::parse(cargo.text()?)?)
    }

    /// Writes a cargo project. A debug build starts from the tree's lock file, so that all builds
    /// share their dependencies; otherwise it gets the newest, as a user does.
    pub fn write_project(&self, mut project: Files, folder: &Path) -> Result<()> {
        let lock: &Path = "Cargo.lock".as_ref();
        if let Some(entry) = self.files.get(lock).filter(|_| self.debug) {
            project.insert(lock.into(), entry.clone());
        }
        files::mirror(&project, folder)
    }

    /// A text file of the working tree.
    pub fn text(&self, name: &str) -> Result<&str> {
        let entry: Option<&Entry> = self.files.get(Path::new(name));
        let entry: &Entry = entry.with_context(|| format!("the tree has no {name}"))?;
        str::from_utf8(entry.bytes()).with_context(|| format!("cannot read {name}"))
    }

    pub fn published(&self) -> impl Iterator<Item = &Package> {
        (self.members.iter())
            .filter(|member| member.publish.as_ref().is_none_or(|to| !to.is_empty()))
    }

    /// The version of the release, which is that of the crate `amdrt`.
    pub fn version(&self) -> Result<String> {
        let amdrt: Option<&Package> = self.published().find(|member| *member.name == "amdrt");
        Ok(amdrt.context("amdrt is not published")?.version.to_string())
    }

    pub fn packages(&self) -> Result<&packages::Packages> {
        once(&self.packages, || packages::make(self))
    }

    /// The prefix of the installed command.
    pub fn cli(&self) -> Result<&PathBuf> {
        once(&self.cli, || cli::install(self))
    }

    pub fn wheel(&self) -> Result<&wheel::Installed> {
        once(&self.wheel, || wheel::install(self))
    }

    /// The prefix of the installed C library.
    pub fn c(&self) -> Result<&PathBuf> {
        once(&self.c, || c::install(self))
    }
}

/// Takes `folder` for the checks, if that can destroy nothing.
fn claim(folder: &Path, checkout: &Path) -> Result<PathBuf> {
    let folder: PathBuf = std::path::absolute(folder)?;
    let existing: Option<PathBuf> = folder.ancestors().find_map(|path| path.canonicalize().ok());
    ensure!(
        !existing.is_some_and(|path| path.starts_with(checkout)),
        "{} is inside the checkout; name another folder with --work",
        folder.display()
    );
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    ensure!(
        folder.join(MARKER).exists() || fs::read_dir(&folder)?.next().is_none(),
        "{} holds other files; name a new or empty folder with --work",
        folder.display()
    );
    fs::write(folder.join(MARKER), "")?;
    Ok(folder.canonicalize()?)
}

/// `LD_LIBRARY_PATH` without the checkout's build folders, which `cargo run` adds.
fn library_path() -> OsString {
    let program: PathBuf = env::current_exe().unwrap_or_default();
    let is_ours = |path: &PathBuf| program.parent().is_some_and(|ours| path.starts_with(ours));
    let path: OsString = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    env::join_paths(env::split_paths(&path).filter(|path| !is_ours(path))).unwrap_or_default()
}
