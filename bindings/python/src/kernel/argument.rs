//! Checking and converting one argument of a launch.

use amdrt::{DynamicArgument, bf16, f16};
use pyo3::exceptions::PyOverflowError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFloat, PyInt};

use super::parameter::{Element, Parameter};
use crate::error::{Failure, InvalidArgumentError, Result, SignatureError, raise};
use crate::memory::{Claim, DType, Granted, Kind, Strided, Views};

/// The most that a GPU's loads ask of an address.
const WIDEST_ALIGNMENT: usize = 16;

pub enum Argument {
    Ready(DynamicArgument<'static>),
    /// The launch's next claim.
    Array,
}

/// Why a value cannot be passed.
pub enum Refusal {
    Type(String),
    Range(String),
    Layout(&'static str),
    Failed(Failure),
}

impl<E: Into<Failure>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl Refusal {
    pub fn at(self, place: &str) -> Failure {
        match self {
            Self::Type(why) => raise::<SignatureError>(format!("{place} {why}")),
            Self::Range(why) => raise::<PyOverflowError>(format!("{place} {why}")),
            Self::Layout(why) => raise::<InvalidArgumentError>(format!("{place} {why}")),
            Self::Failed(failure) => failure,
        }
    }
}

type Checked<T> = std::result::Result<T, Refusal>;

fn must_be(wanted: &str, value: &Bound<'_, PyAny>) -> Refusal {
    match value.get_type().fully_qualified_name() {
        Ok(given) => Refusal::Type(format!("must be {wanted}, not {given}")),
        Err(error) => error.into(),
    }
}

impl Argument {
    /// An array's claim is added to `claims`.
    pub fn new(
        parameter: &Parameter,
        value: &Bound<'_, PyAny>,
        claims: &mut Vec<Claim>,
    ) -> Checked<Self> {
        let array = || value.cast::<Strided>().ok().map(Bound::get);
        let (to, constant) = match *parameter {
            Parameter::Pointer { to, constant } => (to, constant),
            Parameter::Unknown(8) if value.is_none() || array().is_some() => (Element::Void, false),
            Parameter::Value(Element::Number(dtype)) => {
                return number(dtype, value).map(Self::Ready);
            }
            Parameter::Value(Element::Char) => {
                return integer(value, "char", -128, 255, 1).map(Self::Ready);
            }
            Parameter::Value(Element::Other(size)) | Parameter::Unknown(size) => {
                return bytes(size, value).map(Self::Ready);
            }
            Parameter::Value(Element::Void) => return Err(must_be("of a known type", value)),
        };
        if value.is_none() {
            return Ok(Self::Ready(DynamicArgument::null()));
        }
        let wanted = "an amdrt.Array (see asarray and from_dlpack) or None";
        let array = array().ok_or_else(|| must_be(wanted, value))?;
        claims.push(pointer(to, constant, array)?);
        Ok(Self::Array)
    }

    pub fn lower<'a>(self, views: &mut Views<'a>) -> Result<DynamicArgument<'a>> {
        Ok(match self {
            Self::Ready(argument) => argument,
            Self::Array => match views.next()? {
                Granted::Read(view) => DynamicArgument::input(view).untyped(),
                Granted::Write(view) => DynamicArgument::output(view).untyped(),
            },
        })
    }
}

fn pointer(to: Element, constant: bool, array: &Strided) -> Checked<Claim> {
    let layout = &array.layout;
    let dtype = layout.dtype;
    let fits = match to {
        Element::Number(wanted) => wanted == dtype,
        Element::Char => matches!(dtype, DType::I8 | DType::U8),
        Element::Other(size) => (layout.len * dtype.size).is_multiple_of(size),
        Element::Void => true,
    };
    if !fits {
        let len = layout.len;
        return Err(Refusal::Type(format!(
            "must be an array of {to}, not of {len} {dtype}"
        )));
    }
    if !layout.is_contiguous {
        return Err(Refusal::Layout(
            "is not contiguous\nhelp: pass `array.contiguous()`",
        ));
    }
    if let Element::Other(size) = to
        && !array
            .ptr()?
            .is_multiple_of(WIDEST_ALIGNMENT.min(1 << size.trailing_zeros()))
    {
        return Err(Refusal::Layout("is not aligned for its struct"));
    }
    // Where the code may not say whether a pointer is const, a read-only array does. The runtime
    // still refuses it if the code is known to write.
    let write = !constant && (array.writable || !matches!(to, Element::Void));
    if write && !array.writable {
        return Err(Refusal::Layout(
            "is read-only, and the parameter is not const",
        ));
    }
    Ok(array.claim(write)?)
}

fn number(dtype: DType, value: &Bound<'_, PyAny>) -> Checked<DynamicArgument<'static>> {
    let (name, size, bits) = (dtype.name, dtype.size, dtype.size * 8);
    match dtype.kind {
        Kind::Int => integer(value, name, -(1 << (bits - 1)), (1 << (bits - 1)) - 1, size),
        Kind::UInt => integer(value, name, 0, (1 << bits) - 1, size),
        Kind::Bool => match value.extract::<bool>() {
            Ok(truth) => Ok(DynamicArgument::value(truth)),
            Err(_) => integer(value, name, 0, 1, size),
        },
        _ => float(dtype, value),
    }
}

fn integer(
    value: &Bound<'_, PyAny>,
    name: &str,
    least: i128,
    most: i128,
    size: usize,
) -> Checked<DynamicArgument<'static>> {
    let outside = || Refusal::Range(format!("is outside {name}'s range of {least} to {most}"));
    let small = value.extract::<i64>().map(i128::from);
    match small.or_else(|_| value.extract::<i128>()) {
        Ok(number) if (least..=most).contains(&number) => {
            Ok(DynamicArgument::bytes(&number.to_le_bytes()[..size]))
        }
        Ok(_) => Err(outside()),
        Err(error) if error.is_instance_of::<PyOverflowError>(value.py()) => Err(outside()),
        Err(_) => Err(must_be("an integer", value)),
    }
}

fn float(dtype: DType, value: &Bound<'_, PyAny>) -> Checked<DynamicArgument<'static>> {
    let py = value.py();
    let outside = || Refusal::Range(format!("is too large for {dtype}"));
    let is_plain = value.is_instance_of::<PyFloat>() || value.is_instance_of::<PyInt>();
    // Arrays and NumPy's complex numbers would convert too, by waiting or by losing a part.
    let is_real = || -> PyResult<bool> {
        let Some(dtype) = value.getattr_opt(intern!(py, "dtype"))? else {
            return Ok(true);
        };
        let is_complex = dtype
            .getattr_opt("kind")?
            .map_or(Ok(true), |kind| kind.eq("c"))?;
        Ok(!is_complex && !value.hasattr(intern!(py, "__len__"))?)
    };
    if !is_plain && !is_real()? {
        return Err(must_be("a real number", value));
    }
    let wide: f64 = value.extract().map_err(|error: PyErr| {
        match error.is_instance_of::<PyOverflowError>(py) {
            true => outside(),
            false => must_be("a real number", value),
        }
    })?;
    let (argument, is_finite) = match dtype {
        DType::F32 => (
            DynamicArgument::value(wide as f32),
            (wide as f32).is_finite(),
        ),
        DType::F16 => {
            let narrow = f16::from_f64(wide);
            (DynamicArgument::value(narrow), narrow.is_finite())
        }
        DType::BF16 => {
            let narrow = bf16::from_f64(wide);
            (DynamicArgument::value(narrow), narrow.is_finite())
        }
        _ => (DynamicArgument::value(wide), true),
    };
    match is_finite || !wide.is_finite() {
        true => Ok(argument),
        false => Err(outside()),
    }
}

/// A value whose type the kernel does not tell, so that it must bring its own representation.
fn bytes(size: usize, value: &Bound<'_, PyAny>) -> Checked<DynamicArgument<'static>> {
    let refuse = || {
        let wanted = format!("{size} bytes of a definite type: a NumPy scalar, a record or bytes");
        must_be(&wanted, value)
    };
    let data = match value.cast::<PyBytes>() {
        Ok(data) => data.clone(),
        Err(_) => {
            let dtype = value.getattr("dtype").map_err(|_| refuse())?;
            let flag = |name: &str| dtype.getattr(name).and_then(|flag| flag.is_truthy());
            let is_plain = flag("isnative").unwrap_or(false) && !flag("hasobject").unwrap_or(true);
            let data = is_plain
                .then(|| value.call_method0("tobytes").ok())
                .flatten();
            data.and_then(|data| data.cast_into().ok())
                .ok_or_else(refuse)?
        }
    };
    match data.as_bytes() {
        data if data.len() == size => Ok(DynamicArgument::bytes(data)),
        data => Err(Refusal::Type(format!(
            "must have {size} bytes, not {}",
            data.len()
        ))),
    }
}
