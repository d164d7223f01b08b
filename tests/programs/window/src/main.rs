//! Draws in a window from winit and glutin, and prints two pixels of what the window then shows.

mod shown;

use glutin::config::ConfigTemplateBuilder;
use glutin::context::ContextAttributesBuilder;
use glutin::{display::GetGlDisplay, prelude::*};
use glutin_winit::{DisplayBuilder, GlWindow};
use gpu_bindings::gl::*;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};
use winit::{application::ApplicationHandler, dpi::PhysicalSize, event::WindowEvent};

const VERTEX: &str = "#version 330 core
void main() { gl_Position = vec4(gl_VertexID == 1 ? 1 : -1, gl_VertexID == 2 ? 1 : -1, 0, 1); }";
const FRAGMENT: &str = "#version 330 core
uniform vec4 colour; out vec4 pixel; void main() { pixel = colour; }";

#[derive(Default)]
struct App(Option<(Window, glutin::config::Config)>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let window = Window::default_attributes().with_inner_size(PhysicalSize::new(64, 64));
        let builder = DisplayBuilder::new().with_window_attributes(Some(window));
        let built =
            builder.build(events, ConfigTemplateBuilder::new(), |mut all| all.next().unwrap());
        self.0 = built.map(|(window, config)| (window.unwrap(), config)).ok();
        assert!(self.0.is_some());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((window, config)) = self.0.take_if(|_| event == WindowEvent::RedrawRequested)
        else {
            return;
        };
        let display = config.display();
        // SAFETY: the window outlives its surface, and the context is current.
        unsafe {
            let attributes = window.build_surface_attributes(Default::default()).unwrap();
            let surface = display.create_window_surface(&config, &attributes).unwrap();
            let context =
                display.create_context(&config, &ContextAttributesBuilder::new().build(None));
            let context = context.unwrap().make_current(&surface).unwrap();
            let gl = Gl::load_with(|name| display.get_proc_address(name)).unwrap();

            let program = gl.create_program();
            for (stage, source) in
                [(ShaderType::VERTEX_SHADER, VERTEX), (ShaderType::FRAGMENT_SHADER, FRAGMENT)]
            {
                let shader = gl.create_shader(stage);
                gl.shader_source(shader, &[source]);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            gl.link_result(program).unwrap();
            gl.use_program(program);
            gl.uniform(gl.get_uniform_location(program, "colour"), [1.0f32, 0.0, 0.0, 1.0]);
            gl.bind_vertex_array(gl.gen_vertex_array());
            gl.clear_bufferf(Buffer::COLOR, 0, &[0.0, 0.0, 1.0, 1.0]);
            gl.draw_arrays(PrimitiveType::TRIANGLES, 0, 3);
            surface.swap_buffers(&context).unwrap();

            gl.finish();
            println!("{:06X?} {}", shown::shown_in(&window), gl.get_error());
        }
        events.exit();
    }
}

fn main() {
    EventLoop::new().unwrap().run_app(&mut App::default()).unwrap();
}
