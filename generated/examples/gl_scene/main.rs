//! Draws a textured, instanced, depth-tested scene into a framebuffer, and checks its pixels. A
//! compute shader paints the texture. The same code runs on OpenGL and, with the feature `gles`, on
//! OpenGL ES.

use gpu_bindings::egl;
use std::error::Error;

mod desktop {
    use gpu_bindings::gl;
    const HEADER: &str = "#version 430 core\n";
    include!("scene.rs");
}

#[cfg(feature = "gles")]
mod embedded {
    use gpu_bindings::gles as gl;
    const HEADER: &str = "#version 310 es\nprecision highp float; precision highp image2D;\n";
    include!("scene.rs");
}

fn main() -> Result<(), Box<dyn Error>> {
    desktop::run(egl::Headless::new(4, 3)?)?;

    #[cfg(feature = "gles")]
    {
        let version = egl::ContextAttributes::new().major_version(3).minor_version(1);
        embedded::run(egl::Headless::with(egl::Api::OPENGL_ES_API, &version)?)?;
    }
    #[cfg(not(feature = "gles"))]
    println!("OpenGL ES is skipped: it needs the feature gles");
    Ok(())
}
