//! What stands between every entry point and its caller.

use std::any::{Any, type_name_of_val};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::message;
use crate::status::{AMDRT_ERROR_INTERNAL, AMDRT_OK, Failure, Result, amdrt_status};

/// Runs the body of an entry point, and turns its failure or panic into a status and a message.
pub(crate) fn call(body: impl FnOnce() -> Result<()>) -> amdrt_status {
    let closure: &str = type_name_of_val(&body);
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => AMDRT_OK,
        Ok(Err(failure)) => report(closure, failure),
        Err(payload) => report(closure, panicked(payload)),
    }
}

/// `closure` is the path of an entry point's body, which holds the entry point's name.
#[cold]
pub(crate) fn report(closure: &str, failure: Failure) -> amdrt_status {
    let function: Option<&str> = closure.rsplit("::").find(|part| part.starts_with("amdrt_"));
    let text: String = format!("{}: {}", function.unwrap_or("amdrt"), failure.message);
    message::set(&text);
    failure.status
}

#[cold]
fn panicked(payload: Box<dyn Any + Send>) -> Failure {
    let text: &str = match (
        payload.downcast_ref::<&str>(),
        payload.downcast_ref::<String>(),
    ) {
        (Some(text), _) => text,
        (_, Some(text)) => text,
        _ => "no message",
    };
    let failure: Failure = Failure::new(AMDRT_ERROR_INTERNAL, format!("a bug in amdrt: {text}"));
    // Dropping a payload can panic again.
    if let Err(second) = catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        std::mem::forget(second);
    }
    failure
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;
    use std::mem::MaybeUninit;

    use super::*;
    use crate::borrow::Claims;
    use crate::buffer::{amdrt_buffer, amdrt_buffer_t};
    use crate::handle;

    fn last_error() -> String {
        // SAFETY: the message is a C string until this thread's next failure.
        let message = unsafe { CStr::from_ptr(message::amdrt_last_error()) };
        message.to_str().unwrap().to_owned()
    }

    extern "C" fn amdrt_panics_while_writing(buffer: amdrt_buffer) -> amdrt_status {
        call(|| {
            let mut claims = Claims::default();
            claims.write("to", buffer, 0, None)?;
            claims.borrow(|_| panic!("index {} is wrong", std::hint::black_box(7)))
        })
    }

    #[test]
    fn a_panic_becomes_a_status_and_leaves_its_buffers_usable() {
        let stream = amdrt::Device::cpu().unwrap().stream().unwrap();
        let memory = stream.upload(&[1u8, 2, 3]).unwrap();
        let mut slot = MaybeUninit::uninit();
        handle::create(Some(&mut slot), || Ok(amdrt_buffer_t::new(memory))).unwrap();
        // SAFETY: `create` has written it.
        let buffer = unsafe { slot.assume_init() };

        assert_eq!(amdrt_panics_while_writing(buffer), AMDRT_ERROR_INTERNAL);
        assert_eq!(
            last_error(),
            "amdrt_panics_while_writing: a bug in amdrt: index 7 is wrong"
        );

        let mut claims = Claims::default();
        let from = claims.read("from", buffer, 0, None).unwrap();
        let bytes = claims.borrow(|loans| Ok(stream.download(loans.view::<u8>(from)?)?));
        assert_eq!(bytes.unwrap(), [1, 2, 3]);
    }

    #[test]
    fn a_payload_that_panics_when_dropped_is_contained() {
        struct Bomb;
        impl Drop for Bomb {
            fn drop(&mut self) {
                std::panic::panic_any(Bomb);
            }
        }
        extern "C" fn amdrt_throws_a_bomb() -> amdrt_status {
            call(|| std::panic::panic_any(Bomb))
        }
        assert_eq!(amdrt_throws_a_bomb(), AMDRT_ERROR_INTERNAL);
        assert!(last_error().ends_with("a bug in amdrt: no message"));
    }
}
