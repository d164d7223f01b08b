//! Vulkan's and OpenXR's bindings beside Khronos's C headers.

use crate::platforms::judged;
use crate::subject::{Subject, Target};
use crate::{apis, assert_agrees, claim::Claim, known, testimony, unexcused};
use khronogen::Builder;
use khronogen_registry::{Spec, ir::Registry};
use khronogen_tests::Need::{CrossRust, Gcc, OpenXr, VulkanHeaders, XrXml};
use khronogen_tests::{Test, paths};

pub fn tests() -> Vec<Test> {
    let mut tests = Vec::new();
    for (name, target, compiler, need) in
        judged().into_iter().chain([("linux-64", Target::Host, apis::GCC, Gcc)])
    {
        let needs = [need, if let Target::Host = target { need } else { CrossRust }];
        let vulkan = Test::new(format!("vulkan_agrees_on::{name}"), move || {
            vulkan_agrees(name, target, compiler)
        });
        let openxr = Test::new(format!("openxr_agrees_on::{name}"), move || {
            openxr_agrees(name, target, compiler)
        });
        tests.extend(
            [vulkan.needs([VulkanHeaders]), openxr.needs([OpenXr, XrXml])]
                .map(|test| test.needs(needs)),
        );
    }
    tests
}

fn vulkan_agrees(platform: &str, target: Target, compiler: &[&str]) {
    let specs = ["vk.xml", "video.xml"]
        .map(|file| VulkanHeaders.prefix().join("share/vulkan/registry").join(file));
    let output = specs.iter().fold(Builder::new().raw(), Builder::spec).generate().unwrap();
    let [mut registry, video] = specs.map(|path| Spec::read(&path, &[]).unwrap().registry);
    registry.constants.extend(video.constants);
    registry.constants.sort_by(|a, b| a.name.cmp(&b.name));
    let headers = apis::vulkan(compiler, platform.starts_with("windows"));
    let mut claims = unexcused(testimony::claims(&headers, &registry), known::VULKAN);
    claims.iter_mut().for_each(|claim| in_its_table(claim, &registry));
    let subject = Subject::of(&format!("vulkan-{platform}"), "vulkan", output.bindings());
    assert_agrees(&subject, &claims, target, 27_000);
}

/// The specification's rule, apart from the generator's.
fn in_its_table(claim: &mut Claim, registry: &Registry) {
    let Some(command) =
        claim.key.strip_prefix("signature ").and_then(|name| registry.command(name))
    else {
        return;
    };
    let table = match &*command.signature.params[0].ty.to_string() {
        "VkInstance" | "VkPhysicalDevice" => "InstanceCommands",
        "VkDevice" | "VkQueue" | "VkCommandBuffer" | "VkExternalComputeQueueNV" => "DeviceCommands",
        _ => "GlobalCommands",
    };
    claim.code = claim.code.replace("sys::Commands", &format!("sys::{table}"));
}

fn openxr_agrees(platform: &str, target: Target, compiler: &[&str]) {
    let output = Builder::new().spec(paths::xr_xml()).raw().generate().unwrap();
    let registry = Spec::read(&paths::xr_xml(), &[]).unwrap().registry;
    let claims = unexcused(testimony::claims(&apis::openxr(compiler), &registry), known::OPENXR);
    let subject = Subject::of(&format!("openxr-{platform}"), "openxr", output.bindings());
    assert_agrees(&subject, &claims, target, 3000);
}
