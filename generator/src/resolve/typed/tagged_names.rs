//! Names in a registry of vk.xml's manner, where a type's name is in Rust's case already, its
//! members repeat it, and both may end in a vendor's tag.

use crate::resolve::Model;
use crate::select::vendor;
use foldhash::HashSet;

pub(super) struct TaggedNames<'a> {
    /// In lower case: `vk`.
    prefix: String,
    tags: HashSet<&'a str>,
}

impl<'a> TaggedNames<'a> {
    pub fn of(model: &Model<'a>) -> Option<Self> {
        let registry = &model.spec.registry;
        let tags = registry.providers.iter().map(|it| vendor(&it.name));
        model.has_typed_enums.then(|| Self { prefix: registry.prefix(), tags: tags.collect() })
    }

    /// `VkSurfaceKHR` gives `SurfaceKHR`.
    pub fn type_name<'n>(&self, c_name: &'n str) -> &'n str {
        let (first, rest) = c_name.split_at(self.prefix.len().min(c_name.len()));
        let is_prefixed =
            first.eq_ignore_ascii_case(&self.prefix) && rest.starts_with(char::is_uppercase);
        if is_prefixed { rest } else { c_name }
    }

    /// The names for a member of the type `group`, best first. `VK_PIPELINE_STAGE_2_COPY_BIT` of
    /// `VkPipelineStageFlags2` gives `COPY`, and `VK_IMAGE_TYPE_2D` gives `TYPE_2D`.
    pub fn member_names(&self, c_name: &str, group: &str, prefix: Option<&str>) -> Vec<String> {
        let untagged = group.trim_end_matches(|c: char| c.is_ascii_uppercase());
        let tag =
            (untagged.len()..group.len()).map(|at| &group[at..]).find(|it| self.tags.contains(it));
        let stem = group[..group.len() - tag.map_or(0, str::len)]
            .replace("FlagBits", "")
            .replace("Flags", "");
        let (stem, whole) = (stem.to_uppercase(), c_name.to_uppercase());
        let words = Vec::from_iter(whole.split('_'));
        let mut rest = &*stem;
        let repeated =
            words.iter().take_while(|word| rest.strip_prefix(**word).map(|it| rest = it).is_some());
        let given =
            prefix.filter(|it| c_name.starts_with(it)).map(|it| it.split_terminator('_').count());
        let mut start = given.unwrap_or(repeated.count());

        let mut end = words.len();
        let own_tag = words.last().copied().filter(|it| self.tags.contains(it));
        end -= usize::from(own_tag.is_some());
        end -= usize::from(end > 0 && words[end - 1] == "BIT");
        while start > 0 && (start >= end || !words[start].starts_with(char::is_alphabetic)) {
            start -= 1;
        }
        let short = words[start..end.max(start)]
            .iter()
            .copied()
            .chain(own_tag.filter(|it| Some(*it) != tag));
        let names = [
            Vec::from_iter(short).join("_"),
            words[start..].join("_"),
            words[1.min(start)..].join("_"),
        ];
        names.into_iter().chain((0..3).map(|count| whole.clone() + &"_".repeat(count))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_loses_what_its_type_says() {
        let names = TaggedNames { prefix: "vk".into(), tags: HashSet::from_iter(["KHR", "EXT"]) };
        let cases = [
            ("VK_PIPELINE_STAGE_2_COPY_BIT", "VkPipelineStageFlags2", "COPY"),
            ("VK_SAMPLE_COUNT_4_BIT", "VkSampleCountFlags", "COUNT_4"),
            ("VK_PRESENT_MODE_FIFO_KHR", "VkPresentModeKHR", "FIFO"),
            ("VK_ACCESS_SHADER_TILE_READ_BIT_EXT", "VkAccessFlags", "SHADER_TILE_READ_EXT"),
            ("VK_FORMAT_ASTC_4x4_SRGB_BLOCK", "VkFormat", "ASTC_4X4_SRGB_BLOCK"),
            ("VK_SUCCESS", "VkResult", "SUCCESS"),
        ];
        for (member, group, name) in cases {
            assert_eq!(names.member_names(member, group, None)[0], name);
        }
    }
}
