//! A display of our own, and the programs that run on it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::Programs;
use super::picture::{HEIGHT, Picture, Place, WIDTH};
use crate::output;

/// Drawing in software on a busy machine is slow, so this only ends a run that hangs.
const PATIENCE: Duration = Duration::from_secs(300);

pub(super) struct Screen {
    programs: Programs,
    folder: PathBuf,
    display: String,
    _server: Running,
}

impl Screen {
    /// Starts Xvfb. What the checks write is kept beside the viewer, until the next run.
    pub(super) fn start(programs: Programs) -> Result<Self> {
        let folder = programs.viewer.with_file_name("viewer-check");
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir(&folder)?;
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"]);
        xvfb.arg(format!("{WIDTH}x{HEIGHT}x24")).arg("-fbdir").arg(&folder);
        let mut server = Running::start(&mut xvfb, folder.join("display.txt"))?;
        let display = format!(":{}", server.wait_for_line("")?);
        Ok(Self { programs, folder, display, _server: server })
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Starts the viewer with arguments that are separated by spaces.
    pub(super) fn viewer(&self, arguments: &str) -> Result<Running> {
        self.run(&self.programs.viewer, &format!("--size {WIDTH}x{HEIGHT} {arguments}"))
    }

    pub(super) fn game(&self) -> Result<Running> {
        self.run(&self.programs.game, "")
    }

    /// The world alone, against magenta.
    pub(super) fn screenshot(&self, name: &str, arguments: &str) -> Result<Picture> {
        let picture = format!("--bare --background ff00ff --screenshot {name}.png");
        self.viewer(&format!("{arguments} {picture}"))?.finish()?;
        Picture::read_png(&self.folder.join(name).with_extension("png"))
    }

    /// Waits until what the window really shows passes a test.
    pub(super) fn wait_to_see(
        &self,
        program: &mut Running,
        what: &str,
        test: impl Fn(&Picture) -> bool,
    ) -> Result<()> {
        let file = self.folder.join("Xvfb_screen0");
        program.wait_for(what, || Ok(test(&Picture::read_screen(&file)?).then_some(())))
    }

    /// Sends input, as `xdotool` commands that are separated by spaces.
    pub(super) fn input(&self, commands: &str) -> Result<()> {
        output(self.command("xdotool").args(commands.split_whitespace())).map(drop)
    }

    pub(super) fn click(&self, (x, y): Place) -> Result<()> {
        self.input(&format!("mousemove {} {} click 1", WIDTH as i32 / 2 + x, HEIGHT as i32 / 2 + y))
    }

    fn run(&self, program: &Path, arguments: &str) -> Result<Running> {
        let mut command = self.command(program);
        Running::start(command.args(arguments.split_whitespace()), self.folder.join("stdout.txt"))
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        // Mesa complains if there is no runtime folder.
        command.env("DISPLAY", &self.display).env("XDG_RUNTIME_DIR", &self.folder);
        command.current_dir(&self.folder);
        command
    }
}

/// A program whose output goes to a file. Dropping it ends it.
pub(super) struct Running {
    child: Child,
    stdout: PathBuf,
}

impl Running {
    fn start(command: &mut Command, stdout: PathBuf) -> Result<Self> {
        let child = (command.stdin(Stdio::null()).stdout(File::create(&stdout)?).spawn())
            .with_context(|| format!("cannot start {:?}", command.get_program()))?;
        Ok(Self { child, stdout })
    }

    /// The first whole line of its output that starts so.
    pub(super) fn wait_for_line(&mut self, start: &str) -> Result<String> {
        let stdout = self.stdout.clone();
        self.wait_for(&format!("the output `{start}`"), || {
            let text = fs::read_to_string(&stdout)?;
            let mut lines = text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
            Ok(lines.find(|line| line.starts_with(start)).map(str::to_owned))
        })
    }

    /// Passes if it exits with success.
    pub(super) fn finish(mut self) -> Result<()> {
        let status = poll("the program to exit", || Ok(self.child.try_wait()?))?;
        ensure!(status.success(), "the program failed: {status}");
        Ok(())
    }

    fn wait_for<T>(&mut self, what: &str, find: impl Fn() -> Result<Option<T>>) -> Result<T> {
        poll(what, || match self.child.try_wait()? {
            Some(status) => bail!("the program ended before {what}: {status}"),
            None => find(),
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn poll<T>(what: &str, mut find: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let start = Instant::now();
    loop {
        if let Some(found) = find()? {
            return Ok(found);
        }
        ensure!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}
