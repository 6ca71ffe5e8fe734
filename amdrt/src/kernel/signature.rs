//! Declaring a kernel's parameters in Rust, and checking that against the compiled code.

use std::any::{TypeId, type_name};
use std::marker::PhantomData;

use bytemuck::{NoUninit, Pod};

use crate::code::{Class, Element, KernelInfo, Param, ParamType};
use crate::{Error, ErrorKind, Result};

/// In a [`Signature`], a `const T*` that the kernel only reads.
///
/// Its argument is a [`View`](crate::View), a `&DeviceBuffer`, or an `Option<View>` whose `None`
/// is a null pointer.
#[derive(Debug)]
pub struct In<T>(PhantomData<T>);

/// In a [`Signature`], a `T*` that the kernel may read and write.
///
/// Its argument is a [`ViewMut`](crate::ViewMut), a `&mut DeviceBuffer`, a `&mut ViewMut`, or an
/// `Option<ViewMut>` whose `None` is a null pointer.
#[derive(Debug)]
pub struct Out<T>(PhantomData<T>);

/// One entry of a [`Signature`]: [`In`], [`Out`], or a plain type that is passed by value.
#[expect(private_bounds, reason = "sealed")]
pub trait Parameter: Declare {}

/// A kernel's parameters: a tuple of up to 24 [`Parameter`]s, or [`Dynamic`](crate::Dynamic).
///
/// The number and sizes of the parameters are always checked. For source that amdrt compiled, so
/// are the types of numbers (signedness too) and that an [`In`] pointer is `const`. Structs and
/// vectors are compared by size.
#[expect(private_bounds, reason = "sealed")]
pub trait Signature: Check {}

pub(crate) trait Declare {
    fn declared() -> Declared;
}

pub(crate) trait Check {
    fn check(kernel: &KernelInfo) -> Result<()>;
}

/// A parameter as the Rust side sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Declared {
    passing: Passing,
    /// Of the value, or of what the pointer points to.
    class: Class,
    size: usize,
    name: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Passing {
    Value,
    In,
    Out,
}

impl<T: NoUninit> Parameter for T {}
impl<T: NoUninit> Declare for T {
    fn declared() -> Declared {
        Declared::of::<T>(Passing::Value)
    }
}

impl<T: Pod> Parameter for In<T> {}
impl<T: Pod> Declare for In<T> {
    fn declared() -> Declared {
        Declared::of::<T>(Passing::In)
    }
}

impl<T: Pod> Parameter for Out<T> {}
impl<T: Pod> Declare for Out<T> {
    fn declared() -> Declared {
        Declared::of::<T>(Passing::Out)
    }
}

fn class_of<T: 'static>() -> Class {
    macro_rules! is {
        ($($ty:ty),*) => { [$(TypeId::of::<$ty>()),*].contains(&TypeId::of::<T>()) };
    }
    // Known by name, so that a program with its own dependency on `half` is checked too.
    let is_half =
        |name: &str| type_name::<T>().starts_with("half::") && type_name::<T>().ends_with(name);
    if is!(i8, i16, i32, i64, isize) {
        Class::Signed
    } else if is!(u8, u16, u32, u64, usize) {
        Class::Unsigned
    } else if is!(f32, f64) || is_half("::f16") {
        Class::Float
    } else if is_half("::bf16") {
        Class::BFloat
    } else if is!(bool) {
        Class::Bool
    } else {
        Class::Aggregate
    }
}

impl Declared {
    fn of<T: 'static>(passing: Passing) -> Self {
        Self {
            passing,
            class: class_of::<T>(),
            size: size_of::<T>(),
            name: type_name::<T>(),
        }
    }

    /// The bytes of a value whose type is not known.
    pub(super) fn bytes(size: usize) -> Self {
        Self {
            passing: Passing::Value,
            class: Class::Aggregate,
            size,
            name: "bytes",
        }
    }

    /// For a pointer, one to `void`.
    pub(super) fn untyped(self) -> Self {
        match self.passing {
            Passing::Value => self,
            passing => Self {
                passing,
                class: Class::Unknown,
                size: 0,
                name: "_",
            },
        }
    }

    fn fits(&self, real: &Param) -> bool {
        let by_value = self.passing == Passing::Value;
        let size = if by_value {
            self.size
        } else {
            size_of::<usize>()
        };
        size == real.size
            && match real.ty {
                ParamType::Unknown => true,
                ParamType::Value(element) => by_value && self.is(element),
                ParamType::Pointer { element, constant } => {
                    let may_write = constant == Some(false);
                    !by_value && self.is(element) && (self.passing == Passing::Out || !may_write)
                }
            }
    }

    fn is(&self, real: Element) -> bool {
        if self.class == Class::Unknown {
            return true;
        }
        (real.size == 0 || real.size == self.size)
            && match (self.class, real.class) {
                (Class::Aggregate, _) | (_, Class::Aggregate | Class::Unknown) => true,
                (Class::Signed | Class::Unsigned, Class::Char) => true,
                (Class::Unsigned, Class::Bool) => true,
                (declared, real) => declared == real,
            }
    }

    fn describe(&self) -> String {
        let Self { name, size, .. } = self;
        let element = match self.class {
            Class::Aggregate => format!("{name} ({size} bytes)"),
            _ => (*name).to_owned(),
        };
        match self.passing {
            Passing::Value => element,
            Passing::In => format!("In<{element}>"),
            Passing::Out => format!("Out<{element}>"),
        }
    }
}

/// A real parameter, in the words that would declare it.
fn describe(real: &Param) -> String {
    let element = |element: Element| {
        let bits = element.size * 8;
        match element.class {
            Class::Signed => format!("i{bits}"),
            Class::Unsigned | Class::Char => format!("u{bits}"),
            Class::Float => format!("f{bits}"),
            Class::BFloat => "bf16".to_owned(),
            Class::Bool => "bool".to_owned(),
            _ if element.size == 0 => "_".to_owned(),
            _ => format!("{} bytes", element.size),
        }
    };
    match real.ty {
        ParamType::Value(value) if value.size > 0 => element(value),
        ParamType::Unknown | ParamType::Value(_) => format!("{} bytes", real.size),
        ParamType::Pointer {
            element: to,
            constant: Some(true),
        } => format!("In<{}>", element(to)),
        ParamType::Pointer { element: to, .. } => format!("Out<{}>", element(to)),
    }
}

pub(super) fn check(
    kernel: &KernelInfo,
    declared: impl ExactSizeIterator<Item = Declared>,
) -> Result<()> {
    let real = &kernel.params;
    let problem = if declared.len() != real.len() {
        Some(format!(
            "it has {} parameters, not {}",
            real.len(),
            declared.len()
        ))
    } else {
        let mut pairs = declared.zip(real).zip(1..);
        pairs
            .find(|((declared, real), _)| !declared.fits(real))
            .map(|((declared, real), position)| {
                let (real, declared) = (describe(real), declared.describe());
                format!("parameter {position} is {real}, not {declared}")
            })
    };
    let Some(problem) = problem else {
        return Ok(());
    };
    let all: Vec<String> = real.iter().map(describe).collect();
    let message = format!("wrong signature for kernel `{}`: {problem}", kernel.name);
    Err(
        Error::new(ErrorKind::SignatureMismatch, message).with_remedy(format!(
            "the kernel takes ({}); only a pointer to const can be `In`",
            all.join(", ")
        )),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_16_bit_floats_are_told_apart() {
        assert_eq!(class_of::<crate::f16>(), Class::Float);
        assert_eq!(class_of::<crate::bf16>(), Class::BFloat);
        assert_eq!(class_of::<[crate::f16; 2]>(), Class::Aggregate);
    }
}
