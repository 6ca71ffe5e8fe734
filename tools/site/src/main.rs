//! What `tools/site/build` needs beside mdBook: a preprocessor, and the checks of the pages.

mod blocks;
mod links;
mod page;
mod preprocess;
#[cfg(test)]
mod tests;

use std::io;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use page::Page;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[&str]) -> Result<()> {
    match arguments {
        ["preprocess", "supports", _] => Ok(()),
        ["preprocess"] => preprocess::run(io::stdin().lock(), io::stdout().lock()),
        ["check", root, site] => {
            let problems: Vec<String> = check(Path::new(root), Path::new(site))?;
            ensure!(problems.is_empty(), problems.join("\n"));
            Ok(())
        }
        _ => bail!("usage: amdrt-site preprocess | check REPOSITORY BUILT_SITE"),
    }
}

/// What is wrong with the pages under `root`, which mdBook has built into `site`.
fn check(root: &Path, site: &Path) -> Result<Vec<String>> {
    let pages: Vec<Page> = Page::all(root)?;
    let mut problems: Vec<String> = links::unlisted(&pages);
    for page in &pages {
        problems.extend(links::problems(root, site, page));
        problems.extend(blocks::problems(root, page));
    }
    Ok(problems)
}
