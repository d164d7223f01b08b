//! The diff of two releases of vk.xml, beside a reading of the files that shares no code with ours.

use crate::Entry;
use khronogen_tests::{Need, Test, case, compile, paths::spec, process};
use quick_xml::{Reader, events::Event};
use std::collections::{BTreeMap, BTreeSet};

const RELEASES: [&str; 2] = ["v1.3.281", "v1.4.360"];

pub fn tests() -> Test {
    case!(vulkan_1_3_281_to_1_4_360).needs([Need::Specs])
}

/// The names that Vulkan's versions and extensions list, by `command`, `type`, `enum` or `extension`.
fn listed_in(release: &str) -> BTreeMap<String, BTreeSet<String>> {
    let text = std::fs::read_to_string(spec("vulkan", release)).unwrap();
    let (mut reader, mut listed) = (Reader::from_str(&text), BTreeMap::<_, BTreeSet<_>>::new());
    let mut open: Vec<(String, bool)> = Vec::new();
    loop {
        let (element, has_children) = match reader.read_event().unwrap() {
            Event::Start(element) => (element, true),
            Event::Empty(element) => (element, false),
            Event::End(_) => {
                open.pop();
                continue;
            }
            Event::Eof => return listed,
            _ => continue,
        };
        let attribute =
            |key| element.try_get_attribute(key).unwrap().map(|it| it.value.to_string());
        let (tag, parent) = (element.name().0.to_owned(), open.last());
        let apis = attribute("supported").or(attribute("api"));
        let applies = parent.is_none_or(|it| it.1)
            && apis.is_none_or(|it| it.split(',').any(|api| api == "vulkan"));
        if applies && parent.is_some_and(|it| ["require", "extensions"].contains(&&*it.0)) {
            listed.entry(tag.clone()).or_default().extend(attribute("name"));
        }
        open.extend(has_children.then_some((tag, applies)));
    }
}

fn vulkan_1_3_281_to_1_4_360() {
    let mut diff = compile::khronogen();
    diff.arg("diff").args(RELEASES.map(|it| spec("vulkan", it))).args(["--format=json", "--with"]);
    diff.arg(spec("vulkan", RELEASES[1]).with_file_name("video.xml"));
    let entries: Vec<Entry> = serde_json::from_str(&process::succeed(&mut diff)).unwrap();
    let names = |is_it: &dyn Fn(&Entry) -> bool| {
        BTreeSet::from_iter(entries.iter().filter(|it| is_it(it)).map(|it| it.name.clone()))
    };

    let [old, new] = RELEASES.map(listed_in);
    for kind in ["command", "extension"] {
        assert_eq!(names(&|it| it.kind == kind && it.change == "added"), &new[kind] - &old[kind]);
    }
    let texts = RELEASES.map(|it| std::fs::read_to_string(spec("vulkan", it)).unwrap());
    let [old_words, new_words] =
        texts.each_ref().map(|it| BTreeSet::from_iter(it.split(['"', '<', '>'])));
    let removed = names(&|it| it.kind != "item" && it.change == "removed");
    assert!(removed.iter().all(|name| !new_words.contains(&**name)), "{removed:?}");
    assert!(
        old.values().flatten().all(|name| new_words.contains(&**name) || removed.contains(name))
    );

    // These are also defined outside the lists.
    let added = names(&|it| it.change == "added");
    let is_new = |name: &String| !old_words.contains(&**name);
    let missed = ["type", "enum"]
        .into_iter()
        .flat_map(|kind| &(&new[kind] - &old[kind]) - &added)
        .filter(is_new);
    assert_eq!(Vec::from_iter(missed), [""; 0]);

    let breaking = names(&|it| it.breaking);
    for promoted in [
        "VkMemoryMapInfoKHR",
        "MemoryMapInfoKHR",
        "vkMapMemory2KHR",
        "VkLineRasterizationModeEXT",
        "VK_DEVICE_FAULT_ADDRESS_TYPE_NONE_EXT",
    ] {
        assert!(!breaking.contains(promoted), "{promoted}");
    }
    assert!(breaking.contains("vkCmdDispatchGraphAMDX") && !breaking.contains("VK_HEADER_VERSION"));
    // It came with what an extension of NVIDIA's needed, and Vulkan 1.4 now does for that.
    let moved = entries.iter().find(|it| it.name == "VK_KHR_MAINTENANCE_6_SPEC_VERSION").unwrap();
    assert!(moved.breaking && moved.change == "changed");
}
