//! Whether links work, both in the repository and on the site. No other host is asked.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::page::{CONTRIBUTING, Page, README, SUMMARY, is_markdown};
use crate::preprocess::CONTRIBUTING_ON_SITE;

/// The site's pages that the summary lacks.
pub fn unlisted(pages: &[Page]) -> Vec<String> {
    let listed: Vec<PathBuf> = (pages.iter().filter(|page| page.path == Path::new(SUMMARY)))
        .flat_map(|page| {
            page.links
                .iter()
                .filter_map(|(_, link)| resolve(&page.path, link))
        })
        .collect();
    (pages.iter().map(|page| &page.path))
        .filter(|path| on_site(path).is_some() && !listed.contains(path))
        .map(|path| format!("{} is not in {SUMMARY}", path.display()))
        .collect()
}

pub fn problems(root: &Path, site: &Path, page: &Page) -> Vec<String> {
    let mut problems: Vec<String> = Vec::new();
    for (line, link) in &page.links {
        if let Err(why) = follow(root, site, &page.path, link) {
            problems.push(page.at(*line, &format!("`{link}` {why}")));
        }
    }
    for (line, label) in &page.undefined {
        problems.push(page.at(*line, &format!("the link's label `{label}` is not defined")));
    }
    for (line, html) in &page.html {
        let why: &str = "is raw HTML, whose links cannot be checked; write Markdown or code";
        problems.push(page.at(*line, &format!("`{html}` {why}")));
    }
    problems
}

fn follow(root: &Path, site: &Path, from: &Path, link: &str) -> Result<(), &'static str> {
    if link.starts_with("https://") || link.starts_with("http://") {
        return Ok(());
    }
    let (file, anchor): (&str, &str) = link.split_once('#').unwrap_or((link, ""));
    let target: PathBuf = resolve(from, file).ok_or("leaves the repository")?;
    if !root.join(&target).exists() {
        return Err("leads to no file");
    }
    let has_anchor: bool = match on_site(&target).map(|built| site.join(built)) {
        Some(built) if !built.is_file() => return Err("leads to nothing that the site has"),
        Some(built) => {
            let id: String = format!(" id=\"{anchor}\"");
            anchor.is_empty() || fs::read_to_string(built).is_ok_and(|html| html.contains(&id))
        }
        None if from != Path::new(README) => {
            return Err("leaves the site; name the file in backticks instead");
        }
        None => {
            let has = |page: Page| page.headings.iter().any(|heading| slug(heading) == anchor);
            anchor.is_empty() || !is_markdown(&target) || Page::read(root, &target).is_ok_and(has)
        }
    };
    has_anchor.then_some(()).ok_or("names no heading")
}

/// The path from the repository's root that `file` means in the page `from`, if it stays inside.
fn resolve(from: &Path, file: &str) -> Option<PathBuf> {
    let mut path: PathBuf = from.to_owned();
    if !file.is_empty() {
        path.pop();
    }
    for component in Path::new(file).components() {
        match component {
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            Component::ParentDir if path.pop() => {}
            _ => return None,
        }
    }
    Some(path)
}

/// What a file of the repository is called on the site, if it belongs there.
fn on_site(path: &Path) -> Option<PathBuf> {
    let name: &Path = match path.to_str()? {
        CONTRIBUTING => Path::new(CONTRIBUTING_ON_SITE),
        SUMMARY | "docs" => return None,
        _ => path.strip_prefix("docs").ok()?,
    };
    Some(if is_markdown(name) {
        name.with_extension("html")
    } else {
        name.to_owned()
    })
}

/// The anchor that code hosts give a heading.
fn slug(heading: &str) -> String {
    let dropped = |c: char| !c.is_alphanumeric() && !matches!(c, ' ' | '-' | '_');
    heading
        .to_lowercase()
        .replace(dropped, "")
        .replace(' ', "-")
}
