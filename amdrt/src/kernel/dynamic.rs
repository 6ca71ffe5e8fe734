//! Launches whose parameters are known only at run time.

use std::ffi::c_void;

use bytemuck::{NoUninit, Pod};

use super::arguments::LowerAll;
use super::signature::{Check, Declare, Declared, check};
use super::{Arguments, In, Out, Signature};
use crate::code::KernelInfo;
use crate::track::Access;
use crate::{Result, View, ViewMut};

/// The [`Signature`] of a kernel whose arguments are a `Vec` of [`DynamicArgument`]s. They are
/// checked at each launch instead of at the look-up.
///
/// ```
/// use amdrt::{Device, Dynamic, DynamicArgument, LaunchConfig, Module, Source};
///
/// let device = Device::new()?;
/// let stream = device.stream()?;
/// let source = Source::new("set.hip", "__global__ void set(int* to, int x) { *to = x; }");
/// // SAFETY: the source is ours, and the kernel writes the one element that it is given.
/// let set = unsafe { Module::compile(&device, &source) }?.kernel::<Dynamic>("set")?;
/// let mut to = stream.zeros::<i32>(1)?;
/// let arguments = vec![DynamicArgument::output(&mut to), DynamicArgument::value(5i32)];
/// unsafe { stream.launch(&set, LaunchConfig::new(1, 1), arguments) }?;
/// assert_eq!(stream.download(&to)?, [5]);
/// # Ok::<(), amdrt::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Dynamic;

/// One argument of a [`Dynamic`] launch.
#[derive(Debug)]
pub struct DynamicArgument<'a> {
    declared: Declared,
    /// Wide, so that a driver may read the value with its natural alignment.
    value: Vec<u128>,
    access: Option<Access<'a>>,
}

impl<'a> DynamicArgument<'a> {
    /// A value.
    pub fn value<T: NoUninit>(value: T) -> Self {
        Self::new(T::declared(), bytemuck::bytes_of(&value), None)
    }

    /// A value of any type with these bytes, such as a struct that Rust has no name for.
    pub fn bytes(bytes: &[u8]) -> Self {
        Self::new(Declared::bytes(bytes.len()), bytes, None)
    }

    /// Memory that the kernel only reads, as for [`In`].
    pub fn input<T: Pod>(view: impl Into<View<'a, T>>) -> Self {
        let view = view.into();
        let address = view.address.to_ne_bytes();
        Self::new(In::<T>::declared(), &address, Some(view.access()))
    }

    /// Memory that the kernel may write, as for [`Out`].
    pub fn output<T: Pod>(view: impl Into<ViewMut<'a, T>>) -> Self {
        let view = view.into().0;
        let access = Some(Access::write(view.resource));
        Self::new(Out::<T>::declared(), &view.address.to_ne_bytes(), access)
    }

    /// A null pointer, for a pointer of any type.
    pub fn null() -> Self {
        Self::new(Out::<u8>::declared(), &0usize.to_ne_bytes(), None).untyped()
    }

    /// Lets memory pass for a pointer to any type, such as a struct that Rust has no name for. An
    /// [input](Self::input) still needs a pointer to const. It changes nothing for a value.
    #[must_use]
    pub fn untyped(mut self) -> Self {
        self.declared = self.declared.untyped();
        self
    }

    fn new(declared: Declared, bytes: &[u8], access: Option<Access<'a>>) -> Self {
        let mut value = vec![0u128; bytes.len().div_ceil(size_of::<u128>())];
        bytemuck::cast_slice_mut(&mut value)[..bytes.len()].copy_from_slice(bytes);
        Self {
            declared,
            value,
            access,
        }
    }
}

impl Signature for Dynamic {}
impl Check for Dynamic {
    fn check(_: &KernelInfo) -> Result<()> {
        Ok(())
    }
}

impl Arguments<Dynamic> for Vec<DynamicArgument<'_>> {}
impl LowerAll<Dynamic> for Vec<DynamicArgument<'_>> {
    fn lower(
        &self,
        kernel: &KernelInfo,
        then: impl FnOnce(&[*const c_void], &[Option<Access<'_>>]) -> Result<()>,
    ) -> Result<()> {
        check(kernel, self.iter().map(|argument| argument.declared))?;
        let (pointers, buffers): (Vec<_>, Vec<_>) = self
            .iter()
            .map(|argument| (argument.value.as_ptr().cast::<c_void>(), argument.access))
            .unzip();
        then(&pointers, &buffers)
    }
}
