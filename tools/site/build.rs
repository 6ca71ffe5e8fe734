//! Lists every page as the documentation of a module, so that rustdoc tests its Rust blocks.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = |name: &str| {
        env::var_os(name)
            .map(PathBuf::from)
            .ok_or(io::ErrorKind::NotFound)
    };
    let root: PathBuf = folder("CARGO_MANIFEST_DIR")?.join("../..").canonicalize()?;
    let out: PathBuf = folder("OUT_DIR")?;

    let mut pages: Vec<PathBuf> = vec![root.join("README.md"), root.join("CONTRIBUTING.md")];
    for entry in fs::read_dir(root.join("docs"))? {
        pages.push(entry?.path());
    }
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.sort();
    let modules: Vec<String> = pages.iter().map(|page| module(&root, page)).collect();
    fs::write(out.join("pages.rs"), modules.concat())?;

    // docs/compile.md embeds what a user's build script made. That snippet is never run.
    fs::write(out.join("scale.co"), [])?;
    println!("cargo::rerun-if-changed=../../docs");
    Ok(())
}

fn module(root: &Path, page: &Path) -> String {
    let name: String = (page.strip_prefix(root).unwrap_or(page).to_string_lossy())
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
        .to_lowercase();
    format!("#[doc = include_str!({page:?})]\nmod {name} {{}}\n")
}
