//! Where a capturing stream writes its work down.

use std::sync::{Arc, Mutex};

use super::script::{Action, Step, chained};
use crate::device::DeviceState;
use crate::sync::lock;
use crate::track::Access;
use crate::{Error, ErrorKind, Result};

/// Each branch takes a native stream while the graph is built.
const MAX_LANES: usize = 64;

/// One branch of a capture.
#[derive(Clone)]
pub(crate) struct Recorder {
    device: &'static DeviceState,
    /// `None` once the capture has ended.
    draft: Arc<Mutex<Option<Draft>>>,
    lane: usize,
}

struct Draft {
    steps: Vec<Step>,
    lanes: usize,
}

impl Recorder {
    pub(super) fn new(device: &'static DeviceState) -> Self {
        let draft = Draft {
            steps: Vec::new(),
            lanes: 1,
        };
        Self {
            device,
            draft: Arc::new(Mutex::new(Some(draft))),
            lane: 0,
        }
    }

    pub(super) fn finish(&self) -> Vec<Step> {
        let draft = lock(&self.draft).take();
        draft.map(|draft| draft.steps).unwrap_or_default()
    }

    pub(crate) fn record<'a>(
        &self,
        uses: impl Iterator<Item = Access<'a>>,
        action: Action,
    ) -> Result<()> {
        let step = Step::new(self.device, self.lane, uses, action)?;
        self.edit(|draft| draft.steps.push(step))
    }

    /// Appends the work of another graph of this device, as one branch.
    pub(super) fn include(&self, steps: &[Step]) -> Result<()> {
        self.edit(|draft| draft.steps.extend(chained(steps, self.lane)))
    }

    pub(crate) fn fork(&self) -> Result<Self> {
        let lane = self.edit(|draft| {
            draft.lanes += 1;
            draft.lanes - 1
        })?;
        if lane >= MAX_LANES {
            let message = format!("a graph has at most {MAX_LANES} branches");
            return Err(Error::new(ErrorKind::Capture, message).with_remedy("use a fork again"));
        }
        Ok(Self {
            lane,
            ..self.clone()
        })
    }

    pub(crate) fn join(&self, other: &Self) -> Result<()> {
        if !Arc::ptr_eq(&self.draft, &other.draft) {
            let message = "streams of two different captures cannot be joined";
            return Err(Error::new(ErrorKind::Capture, message));
        }
        self.record(std::iter::empty(), Action::Join(other.lane))
    }

    fn edit<R>(&self, change: impl FnOnce(&mut Draft) -> R) -> Result<R> {
        lock(&self.draft).as_mut().map(change).ok_or_else(|| {
            let message = "this stream belongs to a capture that has ended";
            Error::new(ErrorKind::Capture, message)
        })
    }
}
