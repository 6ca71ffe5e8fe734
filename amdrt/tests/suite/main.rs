//! The runtime's behaviour, on whichever device `AMDRT_DEVICE` selects.

use amdrt_testkit as support;

mod cache;
mod common;
mod compile;
mod device;
mod event;
mod faults;
mod future;
mod graph;
mod graph_build;
mod graph_update;
mod interop;
mod launch;
mod lifetime;
mod memory;
mod module;
mod pinned;
mod pool;
mod prelude;
mod schedules;
mod simulated;
mod stream;
mod threads;
mod tile;
mod trace;
