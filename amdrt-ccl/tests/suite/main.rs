//! The collectives on the selected device. `common` says how many ranks that means.

mod common;
mod disagreement;
mod failures;
mod misuse;
mod ordering;
mod processes;
mod transfers;
mod values;
