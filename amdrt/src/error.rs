//! The one error type of amdrt and its libraries.

use std::borrow::Cow;
use std::fmt;

use amdrt_loader::{LoadError, MissingSymbol};

/// The result of a fallible amdrt call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A size, shape, range or name breaks a rule of the call. Nothing was done.
    InvalidArgument,
    /// A kernel's real parameters differ from those that were declared or passed.
    SignatureMismatch,
    /// A buffer, kernel or graph belongs to another device.
    WrongDevice,
    /// The call is not allowed while a graph is being captured.
    Capture,
    /// The device, kernel, global or file does not exist.
    NotFound,
    /// A GPU is present but cannot be used until the machine's set-up changes.
    DeviceUnavailable,
    /// A vendor library or the host's C++ compiler could not be found or loaded.
    LibraryMissing,
    /// This device, library version or back end cannot do what was asked.
    Unsupported,
    /// The memory could not be had, or the pool's limit would be passed.
    OutOfMemory,
    /// Kernel source did not compile. The message holds the compiler's log.
    Compile,
    /// Device code is damaged, or was built for another target.
    InvalidBinary,
    /// A kernel faulted, or a collective was cut off. The device does no further work in this process.
    DeviceLost,
    /// A file could not be read or written.
    Io,
    /// The driver or a vendor library failed for a reason not listed above.
    Driver,
    /// Another rank of a group did not join, did not answer in time, or has gone.
    Communication,
}

/// A failure, with its [kind](Error::kind), the vendor call behind it and, where known, a remedy.
///
/// All of its text is gathered when it is made, so printing it calls no driver.
///
/// ```
/// use amdrt::{Device, ErrorKind};
///
/// let error = Device::open("hip:4000").unwrap_err();
/// assert_ne!(error.kind(), ErrorKind::OutOfMemory);
/// println!("{error}");
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: Cow<'static, str>,
    call: Option<(&'static str, i64)>,
    remedy: Option<Cow<'static, str>>,
}

impl Error {
    /// Makes an error. Library crates use this to report in the same terms as amdrt.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            call: None,
            remedy: None,
        }))
    }

    /// Names the vendor function that failed, and the status that it returned.
    #[must_use]
    pub fn with_call(mut self, call: &'static str, code: i64) -> Self {
        self.0.call = Some((call, code));
        self
    }

    /// Adds what the user can do about it.
    #[must_use]
    pub fn with_remedy(mut self, remedy: impl Into<Cow<'static, str>>) -> Self {
        self.0.remedy = Some(remedy.into());
        self
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The vendor function that failed, if one did.
    pub fn call(&self) -> Option<&str> {
        self.0.call.map(|(call, _)| call)
    }

    /// The status that the vendor function returned, if one failed.
    pub fn code(&self) -> Option<i64> {
        self.0.call.map(|(_, code)| code)
    }

    /// What the user can do about it, where that is known.
    pub fn remedy(&self) -> Option<&str> {
        self.0.remedy.as_deref()
    }

    #[cold]
    pub(crate) fn invalid(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    /// The text without the call and the remedy.
    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Puts what was being done in front of the message.
    pub(crate) fn context(mut self, context: &str) -> Self {
        self.0.message = format!("{context}: {}", self.0.message).into();
        self
    }
}

impl From<&LoadError> for Error {
    fn from(error: &LoadError) -> Self {
        Self::new(ErrorKind::LibraryMissing, error.to_string())
    }
}

impl From<MissingSymbol> for Error {
    #[cold]
    fn from(error: MissingSymbol) -> Self {
        Self::new(ErrorKind::Unsupported, error.to_string())
            .with_remedy("install a newer version of that library")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        if let Some((call, code)) = self.0.call {
            write!(f, " ({call} returned {code})")?;
        }
        if let Some(remedy) = &self.0.remedy {
            write!(f, "\nhelp: {remedy}")?;
        }
        Ok(())
    }
}

// A derive macro would be this crate's only one, and add a fifth to its cold build.
impl std::error::Error for Error {}

/// Readable, since this is what `?` in `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}
