//! Generates `include/amdrt.h`, and fails if the committed one differs.
//!
//! `UPDATE_HEADER=1 cargo test -p amdrt-c --test header` rewrites it.

use std::path::Path;

use cbindgen::{Builder, Config, DocumentationStyle, Language, Style};

fn generate(root: &Path) -> String {
    let preamble = include_str!("../packaging/preamble.h.in")
        .replace("@MAJOR@", env!("CARGO_PKG_VERSION_MAJOR"))
        .replace("@MINOR@", env!("CARGO_PKG_VERSION_MINOR"))
        .replace("@PATCH@", env!("CARGO_PKG_VERSION_PATCH"))
        .replace("@VERSION@", env!("CARGO_PKG_VERSION"));
    let config = Config {
        language: Language::C,
        header: Some(preamble.trim_end().to_owned()),
        trailer: Some("#endif  // AMDRT_H".to_owned()),
        no_includes: true,
        cpp_compat: true,
        usize_is_size_t: true,
        style: Style::Both,
        documentation_style: DocumentationStyle::C99,
        ..Config::default()
    };
    let builder = Builder::new()
        .with_config(config)
        .with_src(root.join("src/lib.rs"));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

#[test]
fn the_committed_header_is_the_generated_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, generated) = (root.join("include/amdrt.h"), generate(root));
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == generated,
        "amdrt.h is out of date: run `UPDATE_HEADER=1 cargo test -p amdrt-c --test header`"
    );
}
