//! An mdBook preprocessor that moves CONTRIBUTING.md in among the pages of `docs/`.
//!
//! Its links, and those to it, are written for the repository, where it lies one folder up.

use std::io::{Read, Write};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::page::CONTRIBUTING;

pub const CONTRIBUTING_ON_SITE: &str = "contributing.md";

/// Reads mdBook's context and book, and writes the changed book.
pub fn run(input: impl Read, output: impl Write) -> Result<()> {
    let (_, mut book): (Value, Value) =
        serde_json::from_reader(input).context("the input is not a context and a book")?;
    relocate(
        book.get_mut("items")
            .context("the book has no items; this needs mdBook 0.5")?,
    );
    Ok(serde_json::to_writer(output, &book)?)
}

fn relocate(items: &mut Value) {
    let outside: String = format!("../{CONTRIBUTING}");
    let items = items.as_array_mut().into_iter().flatten();
    for chapter in items.filter_map(|item| item.get_mut("Chapter")) {
        let mut text: String = chapter["content"].as_str().unwrap_or_default().to_owned();
        if chapter["path"] == outside {
            chapter["path"] = CONTRIBUTING_ON_SITE.into();
            text = text.replace("](docs/", "](");
        }
        chapter["content"] = text
            .replace(
                &format!("]({outside}"),
                &format!("]({CONTRIBUTING_ON_SITE}"),
            )
            .into();
        relocate(&mut chapter["sub_items"]);
    }
}
