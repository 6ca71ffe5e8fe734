use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::page::Page;
use crate::{blocks, check, preprocess};

/// The problems of a small, sound repository and its site, once `file` holds `text`.
fn problems_with(file: &str, text: &str) -> Vec<String> {
    let root = tempfile::tempdir().unwrap();
    for (file, text) in [
        ("README.md", "# The `top`, here"),
        ("CONTRIBUTING.md", "[a](docs/a.md#part)"),
        ("docs/SUMMARY.md", "- [A](a.md)\n- [C](../CONTRIBUTING.md)"),
        ("docs/a.md", "## Part"),
        ("docs/chart.svg", ""),
        ("src/lib.rs", "mod m {\n    fn f() {}\n}\n"),
        ("site/a.html", "<h2 id=\"part\">"),
        ("site/contributing.html", "<h2 id=\"checks\">"),
        ("site/chart.svg", ""),
        (file, text),
    ] {
        let path = root.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    check(root.path(), &root.path().join("site")).unwrap_or_else(|error| vec![error.to_string()])
}

#[test]
fn sound_pages_pass() {
    for (file, text) in [
        (
            "docs/a.md",
            "[](#part) [](./a.md) ![](chart.svg) [](../CONTRIBUTING.md#checks)",
        ),
        (
            "docs/a.md",
            "[](https://example.invalid/x) `[](gone.md)` [1, 2] <!-- note -->",
        ),
        ("docs/a.md", "```rust,ignore\n// src/lib.rs\nfn f() {}\n```"),
        (
            "README.md",
            "# The `top`, here\n[](#the-top-here) [](src/lib.rs) [](docs/a.md#part)",
        ),
    ] {
        assert_eq!(problems_with(file, text), [""; 0], "{text}");
    }
}

#[test]
fn each_fault_is_reported_with_its_place() {
    for (file, text, expected) in [
        (
            "docs/a.md",
            "\n\n[](gone.md)",
            "docs/a.md:3: `gone.md` leads to no file",
        ),
        (
            "docs/a.md",
            "| a |\n|---|\n| ![](gone.svg) |",
            "docs/a.md:3: `gone.svg` leads to no",
        ),
        ("docs/a.md", "[](#par)", "names no heading"),
        ("docs/a.md", "[](../src/lib.rs)", "leaves the site"),
        ("docs/a.md", "[](../README.md)", "leaves the site"),
        ("docs/a.md", "[](../../x.md)", "leaves the repository"),
        ("docs/a.md", "[](/docs/a.md)", "leaves the repository"),
        ("docs/a.md", "[text][label]", "`label` is not defined"),
        ("docs/a.md", "A Vec<T> of them", "`<T>` is raw HTML"),
        ("docs/a.md", "```\nplain\n```", "names no language"),
        (
            "docs/a.md",
            "```rust,ignore\nf()\n```",
            "must start with `// PATH`",
        ),
        (
            "docs/a.md",
            "```rust,ignore\n// src/lib.rs\nfn g() {}\n```",
            "differs from src/lib.rs",
        ),
        ("docs/b.md", "", "docs/b.md is not in docs/SUMMARY.md"),
        ("docs/more/b.md", "", "docs/more is a folder"),
        (
            "CONTRIBUTING.md",
            "[](a.md)",
            "CONTRIBUTING.md:1: `a.md` leads to no file",
        ),
        ("CONTRIBUTING.md", "[](src/lib.rs)", "leaves the site"),
        (
            "README.md",
            "[](docs/gone.md)",
            "README.md:1: `docs/gone.md` leads to no file",
        ),
        ("README.md", "[](docs/a.md#gone)", "names no heading"),
        ("README.md", "[](#gone)", "names no heading"),
    ] {
        let problems = problems_with(file, text);
        assert!(
            problems.len() == 1 && problems[0].contains(expected),
            "{text}: {problems:?}"
        );
    }
}

#[test]
fn contributing_moves_into_the_site_with_its_links() {
    let chapter = |path, content, inner: &[Value]| json!({"Chapter": {"path": path, "content": content, "sub_items": inner}});
    let book = |outer, path, inner| json!({"items": ["Separator", chapter("a.md", outer, &[chapter(path, inner, &[])])]});
    let before = book(
        "[](../CONTRIBUTING.md#x)",
        "../CONTRIBUTING.md",
        "[](docs/a.md)",
    );
    let mut output = Vec::new();
    preprocess::run(json!([{}, before]).to_string().as_bytes(), &mut output).unwrap();
    let after = book("[](contributing.md#x)", "contributing.md", "[](a.md)");
    assert_eq!(serde_json::from_slice::<Value>(&output).unwrap(), after);
}

#[test]
fn every_block_that_rustdoc_skips_quotes_the_repository() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = Page::all(&root).unwrap();
    let problems: Vec<_> = pages
        .iter()
        .flat_map(|page| blocks::problems(&root, page))
        .collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
