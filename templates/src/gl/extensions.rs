//! The names of a context's extensions.
//!
//! Loading asks about hundreds of names. A sorted list with a string for each makes it
//! measurably slower.

const CHAINS: usize = 256;

/// Names in the driver's order, which can be found quickly.
pub(super) struct ExtensionNames {
    text: String,
    names: Vec<Name>,
    /// The latest name with each hash, or [`NONE`].
    latest: [u32; CHAINS],
}

const NONE: u32 = u32::MAX;

struct Name {
    start: usize,
    end: usize,
    /// The name before it with the same hash.
    earlier: u32,
}

/// Names differ most at their ends.
fn chain_of(name: &str) -> usize {
    let mut end = name.len() as u64;
    if let Some(bytes) = name.as_bytes().last_chunk() {
        end ^= u64::from_le_bytes(*bytes);
    }
    (end.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as usize
}

impl ExtensionNames {
    pub(super) fn with_room_for(count: usize) -> Self {
        let (text, names) = (String::with_capacity(32 * count), Vec::with_capacity(count));
        Self { text, names, latest: [NONE; CHAINS] }
    }

    pub(super) fn push(&mut self, name: &str) {
        let (start, latest) = (self.text.len(), &mut self.latest[chain_of(name)]);
        let earlier = std::mem::replace(latest, self.names.len() as u32);
        self.text.push_str(name);
        self.names.push(Name { start, end: self.text.len(), earlier });
    }

    pub(super) fn contains(&self, wanted: &str) -> bool {
        let mut index = self.latest[chain_of(wanted)];
        while index != NONE {
            let name = &self.names[index as usize];
            if self.text[name.start..name.end] == *wanted {
                return true;
            }
            index = name.earlier;
        }
        false
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &self.text[name.start..name.end])
    }
}
