//! A small web server that gives one folder's files to this machine alone.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};

/// The most that is read of a request.
const MAX_REQUEST_BYTES: u64 = 64 << 10;
/// How long a connection may be silent. Browsers open some that they never use.
const PATIENCE: Duration = Duration::from_secs(30);

const MEDIA_TYPES: [(&str, &str); 5] = [
    ("html", "text/html; charset=utf-8"),
    ("css", "text/css"),
    ("js", "text/javascript"),
    ("svg", "image/svg+xml"),
    ("wasm", "application/wasm"),
];

pub(super) struct Server {
    folder: PathBuf,
    listener: TcpListener,
}

impl Server {
    /// Listens on a port of 127.0.0.1, or on any free one for 0.
    pub(super) fn bind(folder: PathBuf, port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on 127.0.0.1:{port}"))?;
        Ok(Self { folder, listener })
    }

    pub(super) fn address(&self) -> Result<String> {
        Ok(format!("http://{}/", self.listener.local_addr()?))
    }

    /// Serves until the process ends.
    pub(super) fn run(self) {
        for stream in self.listener.incoming().flatten() {
            let folder = self.folder.clone();
            // A failure here means that the browser has gone away, so there is nobody to tell.
            thread::spawn(move || answer(&folder, &stream));
        }
    }
}

fn answer(folder: &Path, mut stream: &TcpStream) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    let lines = BufReader::new(stream.take(MAX_REQUEST_BYTES)).lines();
    let head = lines.take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    let head = head.collect::<io::Result<Vec<_>>>()?;
    let (status, media_type, body) = match head.first().and_then(|line| find(folder, line)) {
        Some((media_type, body)) => ("200 OK", media_type, body),
        None => ("404 Not Found", "text/plain", b"There is no such file.\n".to_vec()),
    };
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {media_type}\r\nContent-Length: {}\r\n\
         Cache-Control: no-cache\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.as_bytes(), &body].concat())
}

/// The media type and the bytes of the file that a line such as `GET /art/sea.js HTTP/1.1` names.
fn find(folder: &Path, request: &str) -> Option<(&'static str, Vec<u8>)> {
    let name = request.strip_prefix("GET /")?.split([' ', '?']).next()?;
    let name = if name.is_empty() { "index.html" } else { name };
    // Only plain names are allowed, so no path can lead out of the folder on any system.
    let is_plain = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    };
    let path = name.split('/').all(is_plain).then(|| folder.join(name))?;
    let (_, media_type) =
        MEDIA_TYPES.iter().find(|(extension, _)| path.extension() == Some(extension.as_ref()))?;
    Some((media_type, fs::read(path).ok()?))
}

#[test]
fn only_the_folder_is_served_and_only_on_loopback() -> Result<()> {
    let outer = tempfile::tempdir()?;
    let (folder, outside) = (outer.path().join("page"), outer.path().join("outside.js"));
    fs::create_dir_all(folder.join("art"))?;
    fs::write(folder.join("index.html"), "front")?;
    fs::write(folder.join("art/sea.js"), "waves")?;
    fs::write(&outside, "private")?;

    let server = Server::bind(folder, 0)?;
    let address = server.listener.local_addr()?;
    assert!(address.ip().is_loopback());
    thread::spawn(|| server.run());
    let get = |path: &str| {
        let mut stream = TcpStream::connect(address)?;
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {address}\r\n\r\n")?;
        io::read_to_string(stream)
    };
    assert!(get("/?from=bookmark")?.ends_with("front"));
    let script = get("/art/sea.js")?;
    assert!(script.contains("text/javascript") && script.ends_with("waves"));
    let absolute = format!("/{}", outside.display());
    for path in ["/../outside.js", "/art/../../outside.js", "/%2e%2e/outside.js", &absolute, "/art"]
    {
        assert!(get(path)?.starts_with("HTTP/1.1 404"), "{path}");
    }
    Ok(())
}
