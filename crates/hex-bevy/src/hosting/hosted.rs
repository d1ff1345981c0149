//! A world, with how it is stepped and saved.

use std::thread::JoinHandle;
use std::time::Duration;

use hex_world::{BoxError, StoreError};

use crate::Activity;

type Action<W, T = ()> = Box<dyn FnMut(&mut W) -> Result<T, BoxError> + Send + Sync>;

/// A save of the world as it was when the job was made, which any thread can run.
type Job = Box<dyn FnOnce() -> Result<(), BoxError> + Send>;

/// Dropping it saves it, if autosave is on.
pub(crate) struct Hosted<W> {
    /// Whoever changes what a save would hold goes through [`Self::edit`].
    pub(crate) world: W,
    pub(crate) step: Option<Action<W>>,
    /// Whether the step runs rules, to which more can be added, and is not the user's own.
    pub(crate) runs_rules: bool,
    /// Saves on this thread. Without it, a job is made and run at once.
    pub(crate) saver: Option<Action<W>>,
    /// Starts an autosave. Without it, the saver runs within the frame.
    pub(crate) job_maker: Option<Action<W, Job>>,
    pub(crate) autosave: Option<Duration>,
    /// Whether there are changes that no save, ended or running, holds.
    pub(crate) unsaved: bool,
    running: Option<JoinHandle<Result<(), BoxError>>>,
    /// How long it has been unsaved, or how long ago saving last failed.
    waited: Duration,
    /// Failures not yet reported. Holding them here keeps the steps of different kinds of world
    /// from sharing anything.
    pub(crate) failures: Vec<(Activity, BoxError)>,
}

/// Boxes a step or a saver, whatever it returns.
pub(crate) fn action<W, T, E: Into<BoxError>>(
    mut action: impl FnMut(&mut W) -> Result<T, E> + Send + Sync + 'static,
) -> Option<Action<W>> {
    Some(Box::new(move |world| action(world).map(drop).map_err(Into::into)))
}

/// Boxes a save in two parts: one that `begin`s it on the game's thread, and one that `run`s it.
pub(crate) fn job_maker<W, J: Send + 'static, T, E: Into<BoxError>, F: Into<BoxError>>(
    mut begin: impl FnMut(&mut W) -> Result<J, E> + Send + Sync + 'static,
    run: impl Fn(J) -> Result<T, F> + Send + Sync + 'static,
) -> Option<Action<W, Job>> {
    let run = std::sync::Arc::new(run);
    Some(Box::new(move |world| {
        let (job, run) = (begin(world).map_err(Into::into)?, run.clone());
        Ok(Box::new(move || run(job).map(drop).map_err(Into::into)))
    }))
}

impl<W> Hosted<W> {
    /// A world that can commit may have been written before it got here, so it starts unsaved.
    pub(crate) fn new(world: W, commit: Option<Action<W>>, begin: Option<Action<W, Job>>) -> Self {
        Self {
            world,
            step: None,
            runs_rules: false,
            unsaved: commit.is_some(),
            job_maker: begin.filter(|_| commit.is_some()),
            saver: commit,
            autosave: Some(Duration::from_secs(10)),
            running: None,
            waited: Duration::ZERO,
            failures: Vec::new(),
        }
    }

    pub(crate) fn edit(&mut self) -> &mut W {
        self.unsaved = true;
        &mut self.world
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.unsaved || self.running.is_some()
    }

    pub(super) fn take_step(&mut self) -> Result<(), BoxError> {
        let Some(step) = &mut self.step else { return Ok(()) };
        self.unsaved = true;
        step(&mut self.world)
    }

    pub(crate) fn save(&mut self) -> Result<(), BoxError> {
        // This save holds all that a running one does, so that one's failure no longer matters.
        let _ = self.join();
        self.waited = Duration::ZERO;
        match (&mut self.saver, &mut self.job_maker) {
            (Some(saver), _) => saver(&mut self.world)?,
            (None, Some(begin)) => begin(&mut self.world)?()?,
            (None, None) => return Err(StoreError::NotDurable.into()),
        }
        self.unsaved = false;
        Ok(())
    }

    /// Waits for the save that is running, if there is one.
    fn join(&mut self) -> Result<(), BoxError> {
        let Some(thread) = self.running.take() else { return Ok(()) };
        let outcome = thread.join().unwrap_or_else(|_| Err("saving panicked".into()));
        outcome.inspect_err(|_| self.unsaved = true)
    }

    /// How long the changes that there are may wait, if they are saved unasked.
    fn period(&self) -> Option<Duration> {
        self.autosave.filter(|_| self.unsaved && (self.saver.is_some() || self.job_maker.is_some()))
    }

    /// Counts `passed` as waited, and starts a save if that makes it time to.
    pub(super) fn autosave(&mut self, passed: Duration) -> Result<(), BoxError> {
        if self.running.as_ref().is_some_and(JoinHandle::is_finished) {
            self.join()?;
        }
        let Some(period) = self.period() else { return Ok(()) };
        self.waited = self.waited.saturating_add(passed);
        if self.waited < period || self.running.is_some() {
            return Ok(());
        }
        // A web page has no threads to save on.
        let job_maker = self.job_maker.as_mut().filter(|_| !cfg!(target_family = "wasm"));
        let Some(begin) = job_maker else { return self.save() };
        self.waited = Duration::ZERO;
        let (job, thread) = (begin(&mut self.world)?, std::thread::Builder::new());
        (self.running, self.unsaved) = (Some(thread.name("autosave".into()).spawn(job)?), false);
        Ok(())
    }

    /// Leaves nothing unsaved, as the world or the app is about to end.
    pub(super) fn save_at_end(&mut self) -> Result<(), BoxError> {
        let joined = self.join();
        if self.period().is_some() { self.save() } else { joined }
    }
}

/// Some platforms end an app without an `AppExit`. A panic may have left half a turn, so it saves
/// nothing.
impl<W> Drop for Hosted<W> {
    fn drop(&mut self) {
        if !std::thread::panicking()
            && let Err(error) = self.save_at_end()
        {
            log::error!("cannot save a world that is being dropped: {error}");
        }
    }
}
