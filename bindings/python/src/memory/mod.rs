//! Arrays: their memory and layout, and Rust's borrowing rules, enforced when a call is made.

mod borrow;
mod dtype;
mod layout;
mod operand;
mod storage;
mod strided;
mod token;
mod transfer;

pub use borrow::{Claim, Granted, Views, borrow};
pub use dtype::{DType, Kind, Typed};
pub use layout::{Layout, MAX_AXES};
pub use operand::{Input, Output, operate};
pub use storage::{Memory, Storage};
pub use strided::Strided;
pub use token::{Token, hold_off_calls};
pub use transfer::{download, fill, upload};
