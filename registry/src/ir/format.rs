//! Formats of texels.

use serde::{Deserialize, Serialize};

/// How the texels of one format lie in memory.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Format {
    /// The constant that stands for it.
    pub name: String,
    /// The name of the formats that it is compatible with.
    pub class: String,
    /// The bytes in a block.
    pub block_size: u8,
    /// The width, height and depth of a block, in texels.
    pub block_extent: [u8; 3],
    /// The bits in the integers that its components are packed into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub packed: Option<u8>,
    /// The name of its scheme of compression.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compression: Option<String>,
    /// In the order of its name.
    pub components: Vec<Component>,
    /// None if it has only one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub planes: Vec<Plane>,
}

/// One of the numbers in a texel.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Component {
    /// Its letter, such as `R` or `D`.
    pub name: char,
    /// `None` where it is compressed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bits: Option<u8>,
    /// What its bits mean, such as `UNORM`.
    pub numeric: String,
    /// The index of its plane.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plane: Option<u8>,
}

/// One of the images that a format is split into.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plane {
    /// What the whole's width and height are divided by.
    pub divisors: [u8; 2],
    /// The format of this plane alone.
    pub compatible: String,
}
