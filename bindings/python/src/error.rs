//! Turning errors into the exceptions of `amdrt._errors`.

use amdrt::ErrorKind;
use pyo3::exceptions::PyTypeError;
use pyo3::{PyErr, PyTypeInfo};

macro_rules! exceptions {
    ($($name:ident)*) => { $(pyo3::import_exception!(amdrt._errors, $name);)* };
}
exceptions! {
    Error AliasError CaptureError ClosedError CompileError DeviceLostError DeviceUnavailableError
    DriverError FileError InvalidArgumentError InvalidBinaryError LibraryMissingError NotFoundError
    OutOfMemoryError SignatureError UnsupportedError WrongDeviceError
}

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// An exception. Making one needs no interpreter.
pub struct Failure(PyErr);

/// An exception of class `E`.
#[cold]
pub fn raise<E: PyTypeInfo>(message: impl Into<String>) -> Failure {
    Failure(PyErr::new::<E, String>(message.into()))
}

pub fn invalid(message: impl Into<String>) -> Failure {
    raise::<InvalidArgumentError>(message)
}

pub fn wrong_type(message: impl Into<String>) -> Failure {
    raise::<PyTypeError>(message)
}

/// The value that `name` has among the `choices` for `what`.
pub fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(choice, _)| *choice == name);
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|&(choice, _)| choice).collect();
        invalid(format!("{what} is one of {names:?}, not {name:?}"))
    })
}

impl From<amdrt::Error> for Failure {
    #[cold]
    fn from(error: amdrt::Error) -> Self {
        let details = (
            error.to_string(),
            error.call().map(str::to_owned),
            error.code(),
            error.remedy().map(str::to_owned),
        );
        Self(match error.kind() {
            ErrorKind::InvalidArgument => InvalidArgumentError::new_err(details),
            ErrorKind::SignatureMismatch => SignatureError::new_err(details),
            ErrorKind::WrongDevice => WrongDeviceError::new_err(details),
            ErrorKind::Capture => CaptureError::new_err(details),
            ErrorKind::NotFound => NotFoundError::new_err(details),
            ErrorKind::DeviceUnavailable => DeviceUnavailableError::new_err(details),
            ErrorKind::LibraryMissing => LibraryMissingError::new_err(details),
            ErrorKind::Unsupported => UnsupportedError::new_err(details),
            ErrorKind::OutOfMemory => OutOfMemoryError::new_err(details),
            ErrorKind::Compile => CompileError::new_err(details),
            ErrorKind::InvalidBinary => InvalidBinaryError::new_err(details),
            ErrorKind::DeviceLost => DeviceLostError::new_err(details),
            ErrorKind::Io => FileError::new_err(details),
            ErrorKind::Driver => DriverError::new_err(details),
            _ => Error::new_err(details),
        })
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}
