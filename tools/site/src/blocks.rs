//! Holds to account the blocks of code that rustdoc does not compile.
//!
//! A Rust block may be `ignore`d only as a quotation: its first line is `// PATH`, and the rest
//! stands in that file. Any other block that starts with the path of a file is held to it too.

use std::fs;
use std::path::Path;

use crate::page::{Block, Page};

pub fn problems(root: &Path, page: &Page) -> Vec<String> {
    let problem = |(line, block): &(usize, Block)| Some(page.at(*line, &check(root, block).err()?));
    page.blocks.iter().filter_map(problem).collect()
}

fn check(root: &Path, block: &Block) -> Result<(), String> {
    if block.tags.is_empty() {
        return Err("the block names no language; use `text` if it has none".into());
    }
    let is_ignored: bool = block.tags.split([',', ' ']).any(|tag| tag == "ignore");
    let (first, rest): (&str, &str) = block.code.split_once('\n').unwrap_or_default();
    let path: &str = first.strip_prefix("// ").unwrap_or_default();
    match fs::read_to_string(root.join(path)) {
        Ok(source) if !rest.trim().is_empty() && words(&source).contains(&words(rest)) => Ok(()),
        Ok(_) => Err(format!("the block differs from {path}, which it quotes")),
        Err(_) if is_ignored => {
            Err("an ignored block must start with `// PATH`, and quote that file".into())
        }
        Err(_) => Ok(()),
    }
}

/// The text without its indentation and line breaks.
fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<&str>>().join(" ")
}
