//! `run-gl-generator OUT`: GL 4.6 core, from the gl.xml that is built into gl_generator.

use gl_generator::{Api, Fallbacks, Profile, Registry, StructGenerator};

fn main() -> std::io::Result<()> {
    let mut code = Vec::new();
    let registry = Registry::new(Api::Gl, (4, 6), Profile::Core, Fallbacks::All, []);
    registry.write_bindings(StructGenerator, &mut code)?;
    std::fs::write(std::env::args().nth(1).expect("a file to write"), code)
}
