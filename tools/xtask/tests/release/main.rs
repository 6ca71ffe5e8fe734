//! `release-check` and `install` on a tiny project with amdrt's shape, whole and broken.
#![cfg(target_os = "linux")]

mod crates;
mod fixture;
mod install;
mod installed;
mod usage;
