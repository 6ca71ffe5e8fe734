//! The table that turns handles into objects.
//!
//! A handle has a pointer's type, but is a serial number that is never dereferenced or given out
//! twice. A look-up shares ownership, so destroying a handle does not disturb calls that are using
//! it. The table's lock is never held while an object is used or dropped.

use std::any::Any;
use std::collections::BTreeMap;
use std::mem::MaybeUninit;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::foreign::refuse_in_callback;
use crate::parameters::give;
use crate::status::{AMDRT_ERROR_INVALID_HANDLE, Failure, Result};

/// What a `*mut Self` is the handle of.
pub(crate) trait Object: Any + Send + Sync {
    /// Its name in messages.
    const KIND: &'static str;
}

/// Neither an address nor a small number can be mistaken for a handle.
const FIRST: usize = 0xa3d << (usize::BITS - 12);

struct Table {
    next: usize,
    objects: BTreeMap<usize, (&'static str, Arc<dyn Any + Send + Sync>)>,
}

static TABLE: RwLock<Table> = RwLock::new(Table {
    next: FIRST,
    objects: BTreeMap::new(),
});

impl Table {
    fn find<T: Object>(&self, name: &str, handle: *mut T) -> Result<Arc<T>> {
        let problem: String = match self.objects.get(&handle.addr()) {
            Some((kind, object)) => match Arc::clone(object).downcast::<T>() {
                Ok(object) => return Ok(object),
                Err(_) => format!("is a handle of kind {kind}, not {}", T::KIND),
            },
            None if handle.is_null() => "is a null handle".to_owned(),
            None if (FIRST..self.next).contains(&handle.addr()) => "was destroyed".to_owned(),
            None => format!("is {handle:p}, which was never a handle"),
        };
        let message: String = format!("`{name}` {problem}");
        Err(Failure::new(AMDRT_ERROR_INVALID_HANDLE, message))
    }
}

/// Locks for reading. A panic leaves nothing half changed behind these locks, so poison is ignored.
pub(crate) fn shared<T>(lock: &RwLock<T>) -> RwLockReadGuard<'_, T> {
    lock.read().unwrap_or_else(PoisonError::into_inner)
}

/// As [`shared`], for writing.
pub(crate) fn exclusive<T>(lock: &RwLock<T>) -> RwLockWriteGuard<'_, T> {
    lock.write().unwrap_or_else(PoisonError::into_inner)
}

/// Sets `out` to a new handle of what `make` returns, or to null if that fails.
pub(crate) fn create<T: Object>(
    out: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Result<T>,
) -> Result<()> {
    give(out, || {
        let object: Arc<T> = Arc::new(make()?);
        let mut table: RwLockWriteGuard<'_, Table> = exclusive(&TABLE);
        let id: usize = table.next;
        table.next += 1;
        table.objects.insert(id, (T::KIND, object));
        Ok(std::ptr::without_provenance_mut(id))
    })
}

/// The object of the parameter called `name`.
pub(crate) fn get_named<T: Object>(name: &str, handle: *mut T) -> Result<Arc<T>> {
    refuse_in_callback()?;
    shared(&TABLE).find(name, handle)
}

/// The object of a parameter that is named after its kind.
pub(crate) fn get<T: Object>(handle: *mut T) -> Result<Arc<T>> {
    get_named(T::KIND, handle)
}

pub(crate) fn destroy<T: Object>(handle: *mut T) -> Result<()> {
    let mut table: RwLockWriteGuard<'_, Table> = exclusive(&TABLE);
    let object: Arc<T> = table.find(T::KIND, handle)?;
    table.objects.remove(&handle.addr());
    drop(table);
    drop(object);
    Ok(())
}

/// How many handles exist in the process, for finding those that a program forgets to destroy.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_handle_count() -> usize {
    shared(&TABLE).objects.len()
}
