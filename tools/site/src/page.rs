//! Reading the Markdown files, and what in them can be wrong.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

pub const README: &str = "README.md";
pub const CONTRIBUTING: &str = "CONTRIBUTING.md";
pub const SUMMARY: &str = "docs/SUMMARY.md";

/// A fenced or indented block of code.
pub struct Block {
    /// What follows the opening fence, such as `rust,no_run`.
    pub tags: String,
    pub code: String,
}

/// A Markdown file. Each of its parts comes with the number of its line.
#[derive(Default)]
pub struct Page {
    /// From the repository's root.
    pub path: PathBuf,
    /// Where links and images lead.
    pub links: Vec<(usize, String)>,
    /// Links such as `[text][label]` whose label is not defined.
    pub undefined: Vec<(usize, String)>,
    /// Raw HTML, but for comments.
    pub html: Vec<(usize, String)>,
    pub blocks: Vec<(usize, Block)>,
    pub headings: Vec<String>,
}

impl Page {
    /// The two pages at the root, and those of `docs/`.
    pub fn all(root: &Path) -> Result<Vec<Self>> {
        let mut paths: Vec<PathBuf> = vec![README.into(), CONTRIBUTING.into()];
        for entry in fs::read_dir(root.join("docs")).context("cannot list docs/")? {
            let path: PathBuf = Path::new("docs").join(entry?.file_name());
            ensure!(
                !root.join(&path).is_dir(),
                "{} is a folder, whose pages would not be tested: keep docs/ flat",
                path.display()
            );
            paths.extend(is_markdown(&path).then_some(path));
        }
        paths.sort();
        paths.iter().map(|path| Self::read(root, path)).collect()
    }

    pub fn read(root: &Path, path: &Path) -> Result<Self> {
        let text: String = fs::read_to_string(root.join(path))
            .with_context(|| format!("cannot read {}", path.display()))?;
        let ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line_of = |offset: usize| 1 + ends.partition_point(|&end| end < offset);

        let mut undefined: Vec<(usize, String)> = Vec::new();
        let note = |link: BrokenLink<'_>| {
            // Plain square brackets are text.
            if link.link_type != LinkType::Shortcut {
                undefined.push((line_of(link.span.start), link.reference.to_string()));
            }
            None
        };
        let parser =
            Parser::new_with_broken_link_callback(&text, Options::ENABLE_TABLES, Some(note));

        let mut page: Self = Self {
            path: path.to_owned(),
            ..Self::default()
        };
        // The text since the last heading or block began.
        let mut words: String = String::new();
        for (event, range) in parser.into_offset_iter() {
            let line: usize = line_of(range.start);
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push((line, dest_url.into_string()));
                }
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                    let html: &str = text[range].lines().next().unwrap_or_default();
                    page.html
                        .extend((!html.starts_with("<!--")).then(|| (line, html.to_owned())));
                }
                Event::Start(Tag::Heading { .. }) => words.clear(),
                Event::End(TagEnd::Heading(_)) => page.headings.push(words.clone()),
                Event::Start(Tag::CodeBlock(kind)) => {
                    let tags: String = match kind {
                        CodeBlockKind::Fenced(tags) => tags.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                    words.clear();
                    page.blocks.push((
                        line,
                        Block {
                            tags,
                            code: String::new(),
                        },
                    ));
                }
                Event::End(TagEnd::CodeBlock) => {
                    if let Some((_, block)) = page.blocks.last_mut() {
                        block.code = words.clone();
                    }
                }
                Event::Text(text) | Event::Code(text) => words += &text,
                _ => {}
            }
        }
        page.undefined = undefined;
        Ok(page)
    }

    /// A problem, with its place in front.
    pub fn at(&self, line: usize, problem: &str) -> String {
        format!("{}:{line}: {problem}", self.path.display())
    }
}

pub fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}
