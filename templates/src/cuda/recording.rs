//! Graphs that are captured from a closure, and are safe to replay.

use super::sys::{self, Command};
use super::{Capture, Captured, Context, Exposure, Graph, GraphExec, GraphInstantiateFlags};
use super::{Result, Scope, Stream, driver, lock};
use std::sync::Arc;
use std::{fmt, mem, ptr};

/// Work that was captured by [`Context::capture`], for [`Stream::replay`]. It keeps alive the
/// buffers, functions and textures that were used in it.
pub struct Recording {
    executable: GraphExec,
    graph: Graph,
    used: Captured,
}

impl Recording {
    /// Its graph, to look at.
    #[inline]
    pub fn graph(&self) -> &Graph {
        &self.graph
    }
}

impl fmt::Debug for Recording {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Recording").field(&self.graph).finish()
    }
}

impl Context {
    /// Makes a graph of what `body` enqueues on the new stream that it gets. None of that runs now.
    ///
    /// Other streams and threads go on as ever. A stream joins by waiting for an event from the
    /// capture, and the first stream must then wait for it in turn. Copies to and from the host, and
    /// waits for a captured stream, are errors that leave the capture whole.
    ///
    /// What `unsafe` code in `body` promises must hold for every replay.
    #[doc(alias = "cuStreamBeginCapture")]
    pub fn capture(&self, body: impl FnOnce(&Stream) -> Result<()>) -> Result<Recording> {
        let mut capturing = Capturing::begin(self)?;
        body(&capturing.stream)?;
        let (graph, used) = capturing.end()?;
        let executable = graph.instantiate(GraphInstantiateFlags::empty())?;
        Ok(Recording { executable, graph, used })
    }
}

impl Stream {
    /// Enqueues all the work of `recording`, which is from the stream's context. It is ordered with
    /// other streams as that work would be by itself.
    #[doc(alias = "cuGraphLaunch")]
    #[inline]
    pub fn replay(&self, recording: &Recording) -> Result<()> {
        let work = self.timeline().begin(Command::cuGraphLaunch)?;
        let Recording { executable, used, .. } = recording;
        let family = executable.0.context_state().map(|state| state.family);
        work.check_family("recording", family.unwrap_or_default())?;
        work.refuse_capture("and a graph cannot launch another")?;
        for (span, access) in &used.memory {
            work.touch(span, *access)?;
        }
        // SAFETY: each launch was promised to be sound at every replay. All else that safe code can
        // capture uses only what is kept here, which is given up after this work.
        unsafe { driver!(work.scope, cuGraphLaunch(executable.as_raw(), work.stream())) }
    }
}

/// A capture under way. Dropping it ends that, as after an error or a panic.
struct Capturing {
    stream: Stream,
    capture: Option<Arc<Capture>>,
}

impl Capturing {
    #[inline]
    fn begin(context: &Context) -> Result<Self> {
        let (stream, capture) = (Stream::new(context)?, Arc::new(Capture::default()));
        let (scope, timeline) = (Scope::open(context.as_raw())?, stream.timeline());
        let mut state = lock(&timeline.state);
        timeline.expose(&mut state, Exposure::Joined);
        state.capture = Arc::downgrade(&capture);
        // In the other modes, a call of another library's on some thread could break it.
        let mode = sys::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: the stream is new, and `NON_BLOCKING`.
        unsafe { driver!(scope, cuStreamBeginCapture(timeline.stream, mode)) }?;
        drop(state);
        Ok(Self { stream, capture: Some(capture) })
    }

    #[inline]
    fn end(&mut self) -> Result<(Graph, Captured)> {
        let capture = self.capture.take().expect("it ends once");
        let (timeline, mut raw) = (self.stream.timeline(), ptr::null_mut());
        let scope = Scope::open(timeline.context)?;
        let mut used = lock(&capture.0);
        // Another thread may be enqueueing on a stream of the capture.
        while Arc::strong_count(&capture) > 1 {
            drop(used);
            std::thread::yield_now();
            used = lock(&capture.0);
        }
        // SAFETY: it writes one handle.
        let ended = unsafe { driver!(scope, cuStreamEndCapture(timeline.stream, &mut raw)) };
        let used = mem::take(&mut *{ used });
        if let Err(error) = ended {
            // If the closure has ended it, some of this work has run, and was not followed.
            for (span, _) in &used.memory {
                let _ = span.memory.hand_out();
            }
            return Err(error);
        }
        // SAFETY: the graph is new.
        Ok((unsafe { Graph::from_raw(raw, &super::Owner::of(&[&self.stream])) }, used))
    }
}

impl Drop for Capturing {
    #[inline]
    fn drop(&mut self) {
        if self.capture.is_some() {
            let _ = self.end();
        }
    }
}
