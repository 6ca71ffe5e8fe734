//! Collectives between GPUs.
