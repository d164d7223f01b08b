//! Drivers judge OpenGL's groups: each constant is offered to each enum parameter, and one that is
//! accepted must be in the parameter's type. `cargo xtask groups` prints the lines that mend that.

mod bindings;
mod call;
mod judge;
mod world;

use bindings::Bindings;
use khronogen_tests::{Need, case, process, suite};
use std::{env, fs::File, io::Write, process::Command};

/// Set for the process that asks the driver: the last command that is not to be tried.
const DONE: &str = "KHRONOGEN_GROUPS_DONE";

suite![
    case!(the_types_of_gl_have_all_that_is_accepted).on_each([
        Need::Mesa,
        Need::Mesa26,
        Need::GpuGl
    ]),
    // conda-forge builds its Mesa without ES.
    case!(the_types_of_gles_have_all_that_is_accepted).on_each([Need::Mesa, Need::GpuGl]),
    case!(a_constant_that_a_type_lacks_is_found).needs([Need::Mesa]),
];

fn the_types_of_gl_have_all_that_is_accepted() {
    check("gl", 470);
}

fn the_types_of_gles_have_all_that_is_accepted() {
    check("gles", 400);
}

/// A parameter is judged where a call is found that succeeds, and fails with a number that is no
/// constant. `at_least` so many must be.
fn check(module: &str, at_least: usize) {
    if let Ok(done) = env::var(DONE) {
        return report(module, &done);
    }
    // Some arguments crash some drivers. A new process goes on after that command.
    let (mut lines, mut done, mut crashed) = (String::new(), String::new(), Vec::new());
    loop {
        let mut child = Command::new(env::current_exe().unwrap());
        let output = process::output(child.args(env::args_os().skip(1)).env(DONE, &done));
        lines += &String::from_utf8_lossy(&output.stdout);
        if output.status.success() {
            break;
        }
        assert!(
            output.status.code().is_none() && crashed.len() < 20,
            "{}",
            process::describe(&output)
        );
        done = lines.rsplit("command ").next().unwrap().trim().to_owned();
        crashed.push(done.clone());
    }
    let all = |kind: &str| Vec::from_iter(lines.lines().filter_map(|line| line.strip_prefix(kind)));
    let judged: usize = all("judged ").iter().map(|it| it.parse::<usize>().unwrap()).sum();
    println!(
        "{judged} parameters judged; not {}; crashed: {crashed:?}",
        all("unjudged ").join(" ")
    );

    let rows = String::from_iter(all("missing ").iter().map(|row| format!("{row}\n")));
    if let Some(path) = env::var_os("KHRONOGEN_MISSING") {
        let file = File::options().append(true).create(true).open(path);
        file.unwrap().write_all(rows.as_bytes()).unwrap();
    }
    assert_eq!(all("list "), [""; 0], "these give lists, and need a line in [series]");
    assert!(rows.is_empty(), "accepted, and not in the type:\n{rows}");
    assert!(judged >= at_least);
}

/// Prints what is found of each command after `done`.
fn report(module: &str, done: &str) {
    let bindings = Bindings::read(module);
    for name in bindings.commands.keys().filter(|name| name.as_str() > done) {
        println!("command {name}");
        let verdict = judge::all(&bindings, |it| it == name);
        println!("judged {}", verdict.judged);
        verdict.unjudged.iter().for_each(|place| println!("unjudged {place}"));
        verdict.lists.iter().for_each(|name| println!("list {name}"));
        verdict
            .missing
            .iter()
            .for_each(|(it, place)| println!("missing {} {} {place}", it.0, it.1));
    }
}

fn a_constant_that_a_type_lacks_is_found() {
    let mut bindings = Bindings::read("gl");
    let taken = [
        ("GL_DEPTH_STENCIL", "Buffer"),
        ("GL_MAP_WRITE_BIT", "MapBufferAccessMask"),
        ("GL_REPEAT", "TextureWrapMode"),
        ("GL_RG32UI", "InternalFormat"),
        ("GL_VIEWPORT", "GetPName"),
    ];
    for (name, group) in taken {
        bindings.groups.get_mut(group).unwrap().members.remove(name).unwrap();
    }
    let commands = "glClearBufferfi glMapBufferRange glTexParameteri glTexImage2D glGetIntegerv";
    let verdict = judge::all(&bindings, |name| commands.split(' ').any(|it| it == name));
    for (name, group) in taken {
        assert!(verdict.missing.keys().any(|it| it.0.contains(name) && it.1 == group), "{name}");
    }
}
