//! bindgen with the settings under which it is fastest.

/// The bindings for what `header` declares in the files that match the pattern `own_files`.
pub fn generate(header: &str, own_files: &str) -> String {
    let folder = std::path::Path::new(header).parent().unwrap().to_str().unwrap();
    let builder =
        bindgen::builder().header(header).clang_args(["-I", folder, "-I", &format!("{folder}/..")]);
    let builder = builder.allowlist_file(own_files);
    let builder = builder.formatter(bindgen::Formatter::Prettyplease);
    let builder = builder.layout_tests(false).generate_comments(false);
    builder.clang_arg("-DCL_TARGET_OPENCL_VERSION=300").generate().unwrap().to_string()
}
