//! A recording that is under way.

use std::fmt;

use super::{Graph, Recorder};
use crate::{Result, Stream};

/// A capture that is begun and ended by separate calls, for work that does not fit into the
/// closure of [`Graph::capture`]. The same rules hold. Dropping it discards what was recorded.
///
/// ```
/// use amdrt::{Capture, Device};
///
/// let stream = Device::new()?.stream()?;
/// let mut buffer = stream.zeros::<u32>(2)?;
/// let capture = Capture::new(&stream);
/// capture.stream().fill(&mut buffer, 7)?;
/// let graph = capture.finish()?;
///
/// stream.replay(&graph)?;
/// assert_eq!(stream.download(&buffer)?, [7, 7]);
/// # Ok::<(), amdrt::Error>(())
/// ```
pub struct Capture {
    recorder: Recorder,
    stream: Stream,
}

impl Capture {
    /// Begins a capture. `stream` itself goes on running its work.
    pub fn new(stream: &Stream) -> Self {
        let recorder = Recorder::new(stream.state());
        let mut stream = stream.clone();
        stream.recorder = Some(recorder.clone());
        Self { recorder, stream }
    }

    /// The stream that records. Its clones and forks refuse work once the capture has ended.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// Ends the capture and builds its graph.
    pub fn finish(self) -> Result<Graph> {
        Graph::from_script(&self.stream, self.recorder.finish())
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.recorder.finish();
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Capture(on {})", self.stream.device())
    }
}
