//! An X server of a test's own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// It ends when it is dropped. It takes [`Need::Xvfb`](crate::Need::Xvfb).
pub struct Xvfb {
    /// What `DISPLAY` is set to for its clients.
    pub name: String,
    server: Child,
}

impl Xvfb {
    /// Starts one on a free number, and waits until it is ready.
    pub fn start() -> Self {
        let mut command = Command::new("Xvfb");
        command.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-screen",
            "0",
            "640x480x24",
        ]);
        let mut server = command
            .env_remove("LD_LIBRARY_PATH")
            .stdout(Stdio::piped())
            .spawn()
            .expect("Xvfb starts");
        let mut number = String::new();
        BufReader::new(server.stdout.take().expect("a pipe"))
            .read_line(&mut number)
            .expect("its number");
        Self { name: format!(":{}", number.trim()), server }
    }
}

impl Drop for Xvfb {
    fn drop(&mut self) {
        // Unlike a kill, this lets it remove its socket.
        let _ = Command::new("sh").args(["-c", &format!("kill {}", self.server.id())]).status();
        let _ = self.server.wait();
    }
}
