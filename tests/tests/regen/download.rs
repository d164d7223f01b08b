//! `regen --update`, against a repository, a server and a wheel made here.

use crate::{Scratch, assert_contains, replaced};
use khronogen_tests::{Need, Test, case, checkout, compile, paths, process};
use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    process::Command,
    sync::mpsc::{self, Sender},
    thread,
};
use tempfile::{TempDir, tempdir};

pub fn tests() -> Vec<Test> {
    vec![
        case!(the_highest_tag_is_taken).needs([Need::Specs]),
        case!(the_newest_commit_replaces_the_pinned_one).needs([Need::Specs]),
        case!(a_bad_download_changes_nothing).needs([Need::Specs]),
        case!(the_newest_wheel_is_taken).needs([Need::CudaHeaders]),
    ]
}

/// A git repository and a web server, to which the pin of a scratch repository points.
struct Upstream {
    repository: TempDir,
    responses: Sender<(String, String)>,
}

impl Upstream {
    fn of(scratch: &Scratch, api: &str, tags: &[&str]) -> Self {
        let repository = tempdir().unwrap();
        checkout::git(repository.path(), &["init"]);
        checkout::commit(repository.path());
        for tag in tags {
            checkout::git(repository.path(), &["tag", "--annotate", "--message=release", tag]);
        }

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let name = format!("registry/{api}/pin.toml");
        let pin: toml::Table = scratch.read(&name).parse().unwrap();
        let old = |key| pin["origin"]["git"][key].as_str().unwrap();
        let address = format!("http://{}/{{revision}}/{{file}}", listener.local_addr().unwrap());
        scratch.edit(&name, old("download"), &address);
        scratch.edit(
            &name,
            &format!("{:?}", old("repository")),
            &format!("{:?}", repository.path()),
        );
        scratch.commit();

        let (responses, queue) = mpsc::channel::<(String, String)>();
        thread::spawn(move || {
            for ((path, response), stream) in queue.iter().zip(listener.incoming().flatten()) {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let is_known = request[0].starts_with(&format!("GET {path} "));
                let response = if is_known { &response } else { "HTTP/1.1 404 Not Found\r\n\r\n" };
                (&stream).write_all(response.as_bytes()).unwrap();
            }
        });
        Self { repository, responses }
    }

    /// Answers the next request with `response`, if it is for `path`.
    fn serve(&self, path: &str, response: String) {
        self.responses.send((path.to_owned(), response)).unwrap();
    }
}

fn ok(body: &str) -> String {
    format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}

/// The pinned registry, with one more constant.
fn grown(api: &str, constant: &str) -> String {
    let addition = format!(r#"<enum value="0x7123" name="{constant}"/></enums>"#);
    replaced(&fs::read_to_string(paths::pinned_spec(api)).unwrap(), "</enums>", &addition)
}

fn the_highest_tag_is_taken() {
    let scratch = Scratch::of("opencl");
    let upstream =
        Upstream::of(&scratch, "opencl", &["v30.9.0", "v30.10.0", "v40.0.0-rc1", "v2.2"]);
    upstream.serve("/v30.10.0/cl.xml", ok(&grown("opencl", "CL_FRESH")));
    let old_pin = scratch.read("registry/opencl/pin.toml");

    let printed = scratch.run(&["regen", "--update", "opencl"], 0);
    assert_contains(
        &printed,
        &["Downloading http://127.0.0.1:", "+ constant CL_FRESH", "bump: minor"],
    );
    let pin = scratch.read("registry/opencl/pin.toml");
    assert_contains(&pin, &["pinned = \"v30.10.0\"", "[releases.\"v30.10.0\"]\n\"cl.xml\" = \""]);
    assert!(old_pin.lines().all(|line| line.starts_with("pinned") || pin.contains(line)));
    scratch.run(&["regen", "--check"], 0);
}

fn the_newest_commit_replaces_the_pinned_one() {
    let scratch = Scratch::of("egl");
    let upstream = Upstream::of(&scratch, "egl", &[]);
    let commit = checkout::git(upstream.repository.path(), &["rev-parse", "HEAD"]);
    let path = format!("/{}/egl.xml", commit.trim());

    // Most commits are about other files.
    upstream.serve(&path, ok(&fs::read_to_string(paths::pinned_spec("egl")).unwrap()));
    assert_contains(&scratch.run(&["regen", "--update"], 0), &["No changes."]);
    assert_eq!(scratch.changed_files(), "");

    upstream.serve(&path, ok(&grown("egl", "EGL_FRESH")));
    assert_contains(&scratch.run(&["regen", "--update"], 0), &["+ constant EGL_FRESH"]);
    let pin = scratch.read("registry/egl/pin.toml");
    assert_eq!((pin.matches(commit.trim()).count(), pin.matches("[releases").count()), (2, 1));
}

fn a_bad_download_changes_nothing() {
    let scratch = Scratch::of("opencl");
    let upstream = Upstream::of(&scratch, "opencl", &["v3.1.1"]);
    let fails = |path: &str, response: String, cause: &str| {
        upstream.serve(path, response);
        assert_contains(&scratch.run(&["regen", "--update"], 2), &[cause]);
        assert_eq!(scratch.changed_files(), "");
    };
    let spec = grown("opencl", "CL_FRESH");
    fails("/v3.1.1/cl.xml", ok(&spec), "the sha256 of cl.xml is");

    checkout::git(upstream.repository.path(), &["tag", "v30.0.0"]);
    let path = "/v30.0.0/cl.xml";
    let half = &spec[..spec.find("</commands>").unwrap()];
    fails("/elsewhere", ok(&spec), "404");
    fails(path, String::new(), "can't download");
    fails(path, ok(&spec).replace(&spec, half), "can't download");
    fails(path, format!("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{half}"), "cl.xml:");
    fails(path, ok("<!DOCTYPE html><html>Sign in</html>"), "web page");
    fails(path, ok(&grown("egl", "EGL_FRESH")), "the download describes egl");

    drop(upstream);
    assert_contains(&scratch.run(&["regen", "--update"], 2), &["`git` failed"]);
    assert_contains(&scratch.run(&["regen", "--update", "metal"], 2), &["no API called `metal`"]);
    assert_eq!(scratch.changed_files(), "");
}

fn the_newest_wheel_is_taken() {
    let scratch = Scratch::of("cuda");
    let index = tempdir().unwrap();
    let headers = fs::read_dir(paths::pinned_spec("cuda").parent().unwrap()).unwrap().flatten();
    let headers = headers.map(|header| {
        let text = fs::read_to_string(header.path()).unwrap();
        let addition = if header.file_name() == "cudaGL.h" { "\n#define CU_FRESH 1\n" } else { "" };
        (header.file_name(), text + addition)
    });
    compile::write_files(&index.path().join("nvidia/cu99/include"), headers);
    let info = "nvidia_cuda_runtime-99.0.1.dist-info";
    let metadata = "Metadata-Version: 2.1\nName: nvidia-cuda-runtime\nVersion: 99.0.1\n";
    let files = [("METADATA", metadata), ("WHEEL", "Wheel-Version: 1.0\n")];
    compile::write_files(&index.path().join(info), files);
    let wheel = "nvidia_cuda_runtime-99.0.1-py3-none-manylinux2014_x86_64.whl";
    let zip = ["-m", "zipfile", "--create", wheel, "nvidia", info];
    process::succeed(Command::new("python3").args(zip).current_dir(index.path()));

    let mut update = scratch.xtask(&["regen", "--update", "cuda"]);
    let printed =
        process::succeed(update.env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", index.path()));
    assert_contains(&printed, &["+ constant CU_FRESH"]);
    assert_contains(&scratch.read("registry/cuda/pin.toml"), &["pinned = \"99.0.1\""]);
}
