//! GL's and EGL's bindings beside Khronos's C headers.

use crate::{
    apis::{self, GCC},
    assert_agrees,
    claim::Claim,
    known,
    subject::{Subject, Target, snapshot},
    testimony, unexcused,
};
use khronogen::{Layers, Selection};
use khronogen_tests::{
    Need::{Gcc, GlHeaders},
    Test, case, golden, paths,
};
use std::collections::HashSet;

/// An API and profile of gl.xml, its headers, and the fewest claims that they yield.
type Flavor = (&'static str, Option<&'static str>, &'static [&'static str], usize);

const FLAVORS: [Flavor; 5] = [
    ("gl", Some("core"), &["GL/glcorearb.h"], 3000),
    ("gl", Some("compatibility"), &["GL/gl.h", "GL/glext.h"], 7000),
    ("gles1", None, &["GLES/gl.h", "GLES/glext.h"], 900),
    ("gles2", None, &["GLES3/gl32.h", "GLES2/gl2ext.h"], 2500),
    // No system has its header. It shares its commands with GLES 2.
    ("glsc2", None, &[], 0),
];

pub fn tests() -> Vec<Test> {
    let mut tests = vec![case!(gl_agrees_as_checked_in), case!(egl_agrees)];
    tests.extend(FLAVORS.map(|flavor| {
        let name = format!("{}-{}", flavor.0, flavor.1.unwrap_or("all"));
        Test::new(format!("gl_agrees_with_all_extensions::{name}"), move || agrees(&name, flavor))
    }));
    tests.into_iter().map(|test| test.needs([Gcc, GlHeaders])).collect()
}

/// What the headers of `api` say of the names in its checked-in module. They have many more.
pub fn claims_for(api: &str, compiler: &[&str]) -> Vec<Claim> {
    let folder = paths::workspace().join("generated/src").join(api).join("sys");
    let sources: String = golden::read_folder(&folder).into_values().collect();
    let words: Vec<&str> = sources.split([' ', ':', '(']).collect();
    let is_item = |pair: &&[&str]| ["const", "fn", "struct", "type"].contains(&pair[0]);
    let items: HashSet<&str> = words.windows(2).filter(is_item).map(|pair| pair[1]).collect();
    let of =
        |headers, known| unexcused(testimony::claims(&headers, &snapshot(api).registry), known);
    let mut claims = match api {
        "gl" => gl_claims(compiler, &["GL/glcorearb.h"]),
        "gles" => gl_claims(compiler, &["GLES3/gl32.h", "GLES2/gl2ext.h"]),
        "glx" => of(apis::glx(compiler), known::GLX),
        _ => of(apis::wgl(compiler), known::WGL),
    };
    claims.retain(|claim| {
        claim.key.split([' ', '.']).nth(1).is_some_and(|name| items.contains(name))
    });
    claims
}

/// What the system's EGL headers say, as `compiler` reads them.
pub fn egl_claims(compiler: &[&str]) -> Vec<Claim> {
    unexcused(testimony::claims(&apis::egl(compiler), &snapshot("egl").registry), known::EGL)
}

fn gl_claims(compiler: &[&str], includes: &[&str]) -> Vec<Claim> {
    unexcused(testimony::claims(&apis::gl(compiler, includes), &snapshot("gl").registry), known::GL)
}

fn gl_agrees_as_checked_in() {
    for (api, at_least) in [("gl", 2100), ("gles", 2000), ("glx", 400)] {
        assert_agrees(
            &Subject::checked_in(api, api),
            &claims_for(api, GCC),
            Target::Host,
            at_least,
        );
    }
}

fn egl_agrees() {
    assert_agrees(&Subject::checked_in("egl", "egl"), &egl_claims(GCC), Target::Host, 850);
}

fn agrees(name: &str, (api, profile, includes, at_least): Flavor) {
    let (api, profile) = (Some(api.into()), profile.map(String::from));
    let selection = Selection { api, profile, ..Selection::default() };
    let subject = Subject::generate(name, snapshot("gl"), selection, Layers::Typed);
    let claims = if includes.is_empty() { Vec::new() } else { gl_claims(GCC, includes) };
    assert_agrees(&subject, &claims, Target::Host, at_least);
}
