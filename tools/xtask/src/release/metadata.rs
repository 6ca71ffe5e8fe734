//! The check `metadata`: each published crate has all that crates.io shows, in a form that it takes.

use anyhow::Result;
use cargo_metadata::Package;

use super::work::Work;
use super::{files, markdown};

/// The most keywords, and the most categories, that crates.io takes.
const MAX_LABELS: usize = 5;
const MAX_KEYWORD_BYTES: usize = 20;

pub fn check(work: &Work) -> Result<String> {
    let named = |package: &Package| -> Vec<String> {
        (problems(package).iter())
            .map(|problem| format!("{} {problem}", package.name))
            .collect()
    };
    super::refuse(&work.published().flat_map(named).collect::<Vec<String>>())?;
    Ok(format!(
        "{} crates have every field",
        work.published().count()
    ))
}

fn problems(package: &Package) -> Vec<String> {
    let has = |field: &Option<String>| field.as_ref().is_some_and(|text| !text.trim().is_empty());
    let readme: String = (package.readme())
        .and_then(|path| files::read(path.as_ref()).ok())
        .unwrap_or_default();
    let fields: [(&str, bool); 7] = [
        ("description", has(&package.description)),
        ("license", has(&package.license)),
        ("documentation", has(&package.documentation)),
        ("readme", !readme.trim().is_empty()),
        ("keywords", !package.keywords.is_empty()),
        ("categories", !package.categories.is_empty()),
        ("rust-version", package.rust_version.is_some()),
    ];
    let mut problems: Vec<String> = Vec::new();
    for (field, _) in fields.iter().filter(|(_, present)| !present) {
        problems.push(format!("has no {field}"));
    }
    for (field, labels) in [
        ("keywords", &package.keywords),
        ("categories", &package.categories),
    ] {
        if labels.len() > MAX_LABELS {
            problems.push(format!("has more than {MAX_LABELS} {field}"));
        }
    }
    for keyword in package.keywords.iter().filter(|word| !is_keyword(word)) {
        problems.push(format!(
            "has the keyword `{keyword}`, which crates.io refuses"
        ));
    }
    for link in markdown::relative_links(&readme) {
        problems.push(format!(
            "has a readme that links to {link}, which crates.io cannot follow"
        ));
    }
    problems
}

fn is_keyword(word: &str) -> bool {
    word.len() <= MAX_KEYWORD_BYTES
        && word.starts_with(|first: char| first.is_ascii_alphanumeric())
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-+".contains(c))
}
