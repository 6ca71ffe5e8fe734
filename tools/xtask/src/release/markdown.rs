//! What the checks read from Markdown: programs, and links.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

/// The first fenced block in `language`.
pub fn first_block(page: &str, language: &str) -> Option<String> {
    let mut events: Parser = Parser::new(page);
    events.find(|event| match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
            info.split([',', ' ']).next() == Some(language)
        }
        _ => false,
    })?;
    let lines = events.map_while(|event| match event {
        Event::Text(text) => Some(text.into_string()),
        _ => None,
    });
    Some(lines.collect())
}

/// The links and pictures that point to files, which a registry's page cannot follow.
pub fn relative_links(page: &str) -> Vec<String> {
    Parser::new_ext(page, Options::ENABLE_TABLES)
        .filter_map(|event| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                Some(dest_url.into_string())
            }
            _ => None,
        })
        .filter(|address| !address.contains("://") && !address.starts_with('#'))
        .collect()
}
