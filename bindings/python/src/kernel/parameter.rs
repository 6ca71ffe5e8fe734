//! A kernel's parameters, in terms of dtypes.

use std::fmt;

use amdrt::inspect::ParameterReport;

use crate::memory::{DType, Kind};

#[derive(Clone, Copy)]
pub enum Element {
    Number(DType),
    /// A plain `char`, which is signed on some targets only.
    Char,
    /// A struct, a vector or a number with no dtype, of this size.
    Other(usize),
    Void,
}

#[derive(Clone, Copy)]
pub enum Parameter {
    Value(Element),
    Pointer {
        to: Element,
        constant: bool,
    },
    /// Code that amdrt did not compile may tell only a size.
    Unknown(usize),
}

fn element(name: &str, size: Option<usize>) -> Element {
    let kind = match name {
        "char" => return Element::Char,
        "bool" => Some(Kind::Bool),
        "bf16" => Some(Kind::BFloat),
        _ if name.starts_with('i') => Some(Kind::Int),
        _ if name.starts_with('u') => Some(Kind::UInt),
        _ if name.starts_with('f') => Some(Kind::Float),
        _ => None,
    };
    size.map_or(Element::Void, |size| {
        let dtype = kind.and_then(|kind| DType::find(kind as u8, size * 8));
        dtype.map_or(Element::Other(size), Element::Number)
    })
}

impl From<&ParameterReport> for Parameter {
    fn from(report: &ParameterReport) -> Self {
        let Some(name) = report.type_name() else {
            return Self::Unknown(report.size());
        };
        match name.strip_suffix('*') {
            None => Self::Value(element(&name, Some(report.size()))),
            Some(to) => Self::Pointer {
                to: element(to.trim_start_matches("const "), report.pointee_size()),
                constant: to.starts_with("const "),
            },
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(dtype) => dtype.fmt(f),
            Self::Char => f.write_str("char"),
            Self::Other(size) => write!(f, "struct[{size} bytes]"),
            Self::Void => f.write_str("void"),
        }
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(element) => element.fmt(f),
            Self::Pointer { to, constant: true } => write!(f, "const {to}*"),
            Self::Pointer { to, .. } => write!(f, "{to}*"),
            Self::Unknown(size) => write!(f, "unknown[{size} bytes]"),
        }
    }
}
