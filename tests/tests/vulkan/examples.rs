//! The Vulkan examples, as programs.

use crate::validated;
use khronogen_tests::{Need, Test, case, compile::example, process};
use serde_json::Value;
use std::{collections::BTreeMap, fs, process::Command};

pub fn tests() -> Vec<Test> {
    let all = [
        case!(vk_compute_is_right),
        case!(vk_triangle_writes_its_picture),
        case!(vk_info_agrees_with_vulkaninfo),
    ];
    all.into_iter().flat_map(validated).collect()
}

/// It is printed here too, so that a word from the validation layer fails the test.
fn printed_by(program: &mut Command) -> String {
    let printed = process::succeed(program);
    println!("{printed}");
    printed
}

fn vk_compute_is_right() {
    assert!(printed_by(&mut example("vk_compute")).ends_with(": all 1048576 results are right\n"));
}

fn vk_triangle_writes_its_picture() {
    let folder = tempfile::tempdir().unwrap();
    printed_by(example("vk_triangle").current_dir(&folder));
    let picture = fs::read(folder.path().join("triangle.ppm")).unwrap();
    let pixels = picture.strip_prefix(b"P6 256 256 255\n").unwrap().as_chunks::<3>().0;
    let drawn = pixels.iter().filter(|pixel| **pixel != [51; 3]).count();
    assert!(pixels.len() == 256 * 256 && (18_000..24_000).contains(&drawn), "{drawn}");
}

/// The words in the value of each field, by the struct's and the field's name.
type Fields = BTreeMap<(String, String), Vec<String>>;

fn key(record: &str, field: &str) -> (String, String) {
    (record.trim_start_matches("Vk").into(), field.replace('_', "").to_lowercase())
}

fn fields_of_debug(text: &str) -> Fields {
    let (mut fields, mut record, mut field) = (Fields::new(), "", "");
    for line in text.lines() {
        if let Some(name) = line.strip_suffix(" {").filter(|_| !line.starts_with(' ')) {
            record = name;
        } else if let Some((way, list)) =
            line.strip_prefix("Layouts that the host copies ").and_then(|it| it.split_once(": "))
        {
            let field = if way == "from" { "pCopySrcLayouts" } else { "pCopyDstLayouts" };
            fields.insert(
                key("PhysicalDeviceVulkan14Properties", field),
                list.trim_matches(['[', ']']).split(", ").map(String::from).collect(),
            );
        } else if line.starts_with(' ') && !line.ends_with('{') {
            let value;
            (field, value) = line.trim().split_once(": ").unwrap_or((field, line.trim()));
            let words =
                value.trim_end_matches(',').split(" | ").map(|it| it.trim_matches('"').to_owned());
            let is_word = |word: &String| {
                !["[", "]", "}", "(empty)"].contains(&&**word) && !word.starts_with("0x")
            };
            fields.entry(key(record, field)).or_default().extend(words.filter(is_word));
        }
    }
    fields
}

fn add_json(fields: &mut Fields, record: &str, field: &str, value: &Value) {
    match value {
        Value::Object(parts) => {
            parts.iter().for_each(|(field, part)| add_json(fields, record, field, part))
        }
        Value::Array(items) => items.iter().for_each(|item| add_json(fields, record, field, item)),
        _ => fields
            .entry(key(record, field))
            .or_default()
            .push(value.to_string().trim_matches('"').into()),
    }
}

fn vk_info_agrees_with_vulkaninfo() {
    let ours = fields_of_debug(&printed_by(&mut example("vk_info")));
    let (file, mut theirs) = (tempfile::NamedTempFile::new().unwrap(), Fields::new());
    let mut vulkaninfo = Command::new(Need::Validation.prefix().join("bin/vulkaninfo"));
    process::succeed(
        vulkaninfo.env_remove("VK_INSTANCE_LAYERS").args(["--json", "-o"]).arg(file.path()),
    );
    let json: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    let all = ["properties", "features"]
        .map(|part| json["capabilities"]["device"][part].as_object().unwrap());
    for (record, value) in all.into_iter().flatten() {
        let rest = record.trim_start_matches("VkPhysicalDevice");
        if rest.starts_with("Vulkan1") || ["Properties", "Features"].contains(&rest) {
            add_json(&mut theirs, record, "", value);
        }
    }
    // vulkaninfo rounds a fraction to six digits.
    let is_same = |(ours, theirs): (&String, &String)| {
        let fractions =
            ours.parse::<f64>().ok().zip(theirs.parse::<f64>().ok()).filter(|_| ours.contains('.'));
        ours == theirs || fractions.is_some_and(|(a, b)| (a - b).abs() <= a.abs() * 1e-5)
    };
    for (key, theirs) in &theirs {
        let ours = ours.get(key).unwrap_or_else(|| panic!("vk_info lacks {key:?}"));
        assert!(
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(is_same),
            "{key:?}: {ours:?}, not {theirs:?}"
        );
    }
    assert!(theirs.len() > 340, "only {} fields", theirs.len());
}
