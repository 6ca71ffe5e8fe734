//! The Rust blocks of README.md, CONTRIBUTING.md and `docs/`, as this crate's doctests.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
