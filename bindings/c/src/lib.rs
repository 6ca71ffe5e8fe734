//! `libamdrt.so`, the C interface of amdrt. `docs/c.md` is its manual.
//!
//! `include/amdrt.h` is generated from this crate by `tests/header.rs`, so public items have C's
//! names, and their doc comments are for C's readers. The header follows the order of the modules.
//!
//! A pointer to a typed value is taken as an `Option` of a reference: C's own rules make it
//! aligned. Only strings, arrays and untyped memory are raw pointers.

#![allow(non_camel_case_types)]

#[cfg(panic = "abort")]
compile_error!("the C interface turns panics into status codes, so it needs `panic = \"unwind\"`");

mod borrow;
mod foreign;
mod guard;
mod parameters;

mod status;

mod handle;
mod message;
mod version;

mod device;
mod dtype;
mod pool;
mod stream;

mod buffer;
mod copy;
mod event;
mod module;
mod pinned;

mod launch;

mod graph;
mod interop;
mod tensor;

mod gemm;

mod fft;
mod nn;
