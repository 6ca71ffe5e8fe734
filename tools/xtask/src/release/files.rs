//! Trees of files in memory: read from a checkout or an archive, and written to a folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use walkdir::WalkDir;

use crate::process::Run;

#[derive(Clone, PartialEq)]
pub enum Entry {
    File { bytes: Vec<u8>, executable: bool },
    Link(PathBuf),
}

/// Entries by their relative paths.
pub type Files = BTreeMap<PathBuf, Entry>;

impl Entry {
    pub fn text(text: impl Into<String>) -> Self {
        Self::File {
            bytes: text.into().into_bytes(),
            executable: false,
        }
    }

    /// A link has none.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::File { bytes, .. } => bytes,
            Self::Link(_) => &[],
        }
    }

    fn read(path: &Path) -> io::Result<Self> {
        let found: fs::Metadata = path.symlink_metadata()?;
        if found.is_symlink() {
            return fs::read_link(path).map(Self::Link);
        }
        #[cfg(unix)]
        let executable: bool = std::os::unix::fs::MetadataExt::mode(&found) & 0o100 != 0;
        #[cfg(not(unix))]
        let executable: bool = false;
        fs::read(path).map(|bytes| Self::File { bytes, executable })
    }

    #[cfg(unix)]
    fn create(&self, path: &Path) -> io::Result<()> {
        use std::os::unix::fs::{PermissionsExt, symlink};
        match self {
            Self::Link(target) => symlink(target, path),
            Self::File { bytes, executable } => {
                fs::write(path, bytes)?;
                let mode: u32 = if *executable { 0o755 } else { 0o644 };
                fs::set_permissions(path, fs::Permissions::from_mode(mode))
            }
        }
    }

    #[cfg(not(unix))]
    fn create(&self, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
}

/// What a commit of the whole working tree would hold.
pub fn from_checkout(root: &Path) -> Result<Files> {
    let names: String = Command::new("git")
        .args(["ls-files", "-z", "-co", "--exclude-standard"])
        .current_dir(root)
        .text()?;
    let mut files: Files = Files::new();
    // A name that ends in a slash is another repository.
    for name in names
        .split_terminator('\0')
        .filter(|name| !name.ends_with('/'))
    {
        match Entry::read(&root.join(name)) {
            Ok(entry) => _ = files.insert(name.into(), entry),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(error).with_context(|| format!("cannot read {name}")),
        }
    }
    Ok(files)
}

/// The files in the one top folder of a `.crate` or an sdist.
pub fn from_archive(path: &Path) -> Result<Files> {
    let file: File = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut files: Files = Files::new();
    for entry in tar::Archive::new(GzDecoder::new(file)).entries()? {
        let mut entry: tar::Entry<GzDecoder<File>> = entry?;
        if entry.header().entry_type().is_dir() {
            continue;
        }
        let name: PathBuf = entry.path()?.components().skip(1).collect();
        ensure!(
            entry.header().entry_type().is_file()
                && (name.components()).all(|part| matches!(part, Component::Normal(_))),
            "{} in {} is not a plain file inside it",
            name.display(),
            path.display()
        );
        let executable: bool = entry.header().mode()? & 0o100 != 0;
        let mut bytes: Vec<u8> = Vec::new();
        entry.read_to_end(&mut bytes)?;
        files.insert(name, Entry::File { bytes, executable });
    }
    Ok(files)
}

/// Makes `folder` hold `files` and nothing else.
///
/// Cargo judges by modification times, and an archive's are all long past. So a file whose content
/// is new gets the present time, and any other is left alone.
pub fn mirror(files: &Files, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    for old in WalkDir::new(folder).min_depth(1).contents_first(true) {
        let old: walkdir::DirEntry = old?;
        if old.file_type().is_dir() {
            // This fails for a folder that still holds something.
            _ = fs::remove_dir(old.path());
        } else if files.get(old.path().strip_prefix(folder)?) != Some(&Entry::read(old.path())?) {
            fs::remove_file(old.path())?;
        }
    }
    for (name, entry) in files {
        let path: PathBuf = folder.join(name);
        if path.symlink_metadata().is_err() {
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| entry.create(&path))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(())
}

/// A text file, with its name in any error.
pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// The only file in `folder` whose name ends in `suffix`.
pub fn only(folder: &Path, suffix: &str) -> Result<PathBuf> {
    let mut found: Vec<PathBuf> = Vec::new();
    for entry in WalkDir::new(folder) {
        let entry: walkdir::DirEntry = entry?;
        if entry.file_name().to_string_lossy().ends_with(suffix) {
            found.push(entry.into_path());
        }
    }
    ensure!(
        found.len() == 1,
        "{} has {} files named *{suffix}, not one",
        folder.display(),
        found.len()
    );
    Ok(found.remove(0))
}
