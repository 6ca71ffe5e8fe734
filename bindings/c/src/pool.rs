//! Pools.

use std::mem::MaybeUninit;

use amdrt::{Pool, PoolStats};

use crate::device::{self, amdrt_device};
use crate::guard::call;
use crate::handle::{self, Object};
use crate::parameters::give;
use crate::status::amdrt_status;

pub struct amdrt_pool_t(pub(crate) Pool);

/// A cache of device memory, which streams allocate buffers from.
pub type amdrt_pool = *mut amdrt_pool_t;

impl Object for amdrt_pool_t {
    const KIND: &'static str = "pool";
}

/// What a pool holds and has done.
#[repr(C)]
#[derive(Default)]
pub struct amdrt_pool_stats {
    /// Bytes that buffers, graphs and streams own.
    pub used_bytes: usize,
    /// Bytes kept for reuse.
    pub cached_bytes: usize,
    /// The most that the pool has held at one time.
    pub peak_bytes: usize,
    /// The most that it may hold, or SIZE_MAX.
    pub limit_bytes: usize,
    /// Allocations served from the cache.
    pub hits: u64,
    /// Allocations that went to the driver.
    pub misses: u64,
    /// Zeros.
    pub reserved: [u64; 8],
}

/// Creates an empty pool with no limit.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_pool_create(
    device: amdrt_device,
    out: Option<&mut MaybeUninit<amdrt_pool>>,
) -> amdrt_status {
    call(|| handle::create(out, || Ok(amdrt_pool_t(Pool::new(&device::get(device)?)))))
}

/// Makes a new handle of the pool that the device's streams use by default.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_pool_open_default(
    device: amdrt_device,
    out: Option<&mut MaybeUninit<amdrt_pool>>,
) -> amdrt_status {
    call(|| handle::create(out, || Ok(amdrt_pool_t(device::get(device)?.pool()))))
}

/// Destroys the handle. The pool lasts as long as its streams and buffers.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_pool_destroy(pool: amdrt_pool) -> amdrt_status {
    call(|| handle::destroy(pool))
}

/// Limits the bytes that the pool holds, used and cached together. SIZE_MAX lifts the limit.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_pool_set_limit(pool: amdrt_pool, bytes: usize) -> amdrt_status {
    call(|| {
        let limit: Option<usize> = (bytes != usize::MAX).then_some(bytes);
        handle::get(pool)?.0.set_limit(limit);
        Ok(())
    })
}

/// Reads the pool's counters.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_pool_get_stats(
    pool: amdrt_pool,
    out: Option<&mut MaybeUninit<amdrt_pool_stats>>,
) -> amdrt_status {
    call(|| {
        give(out, || {
            let pool: Pool = handle::get(pool)?.0.clone();
            let stats: PoolStats = pool.stats();
            Ok(amdrt_pool_stats {
                used_bytes: stats.used_bytes,
                cached_bytes: stats.cached_bytes,
                peak_bytes: stats.peak_bytes,
                limit_bytes: pool.limit().unwrap_or(usize::MAX),
                hits: stats.hits,
                misses: stats.misses,
                reserved: [0; 8],
            })
        })
    })
}

/// Gives the pool's cached memory back to the driver. This can wait for every stream.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_pool_trim(pool: amdrt_pool) -> amdrt_status {
    call(|| Ok(handle::get(pool)?.0.trim()?))
}
