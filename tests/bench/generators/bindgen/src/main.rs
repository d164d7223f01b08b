//! `run-bindgen HEADER OWN_FILES OUT`

mod fastest;

fn main() -> std::io::Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    std::fs::write(&arguments[3], fastest::generate(&arguments[1], &arguments[2]))
}
