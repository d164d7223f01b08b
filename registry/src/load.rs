//! From a path to text.

use crate::{Diagnostic, Result, Source, limits};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use quick_xml::encoding::{DetectedEncoding, detect_encoding};
use quick_xml::{Reader, events::Event};
use std::{borrow::Cow, fs::File, io, io::Read, path::Path, sync::Arc};

impl Source {
    /// Reads the file at `path`, in the encoding that its byte-order mark or its XML declaration
    /// names, and otherwise as UTF-8.
    pub fn read(path: &Path) -> Result<Arc<Self>> {
        let name = path.display().to_string();
        if path.is_dir() {
            return Err(Diagnostic::error(format!("{name} is a folder")).help("name a file in it"));
        }
        let bytes = read_bytes(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Diagnostic::error(format!("{name} does not exist")),
            _ => Diagnostic::error(format!("cannot read {name}: {error}")),
        })?;
        let text = match declared_encoding(&bytes).unwrap_or(UTF_8).decode(&bytes).0 {
            // Text that needed no change is kept, not copied.
            Cow::Borrowed(same) if same.len() == bytes.len() => {
                String::from_utf8(bytes).expect("the bytes were borrowed as text")
            }
            decoded => decoded.into_owned(),
        };
        // Lines that end in a lone CR, which XML and C compilers both allow.
        Ok(Self::new(name, if text.contains('\n') { text } else { text.replace('\r', "\n") }))
    }
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let too_large =
        || io::Error::other(format!("it is larger than {} MiB", limits::INPUT_BYTES >> 20));
    let limit = limits::INPUT_BYTES as u64;
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit {
        return Err(too_large());
    }
    // A pipe or a device tells no size.
    let mut bytes = Vec::with_capacity(size as usize + 1);
    if file.take(limit + 1).read_to_end(&mut bytes)? > limits::INPUT_BYTES {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    match detect_encoding(bytes)? {
        DetectedEncoding::Utf16LeLike => Some(UTF_16LE),
        DetectedEncoding::Utf16BeLike => Some(UTF_16BE),
        _ => {
            let Ok(Event::Decl(declaration)) = Reader::from_reader(bytes).read_event() else {
                return None;
            };
            Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())
                .map(Encoding::output_encoding)
        }
    }
}
