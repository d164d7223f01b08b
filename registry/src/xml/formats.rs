//! The `<format>` elements of a registry.

use super::cursor::{Element, Text};
use super::document::Parser;
use crate::c::Result;
use crate::ir::{Component, Format, Plane};

const SMALL: &str = "a number below 256";

impl<'a> Parser<'_, 'a> {
    pub(super) fn format(&mut self, element: &Element<'a>) -> Result<()> {
        let keys = ["name", "class", "blockSize", "blockExtent", "packed", "compressed"];
        let [name, class, size, extent, packed, compression] =
            self.cursor.attributes(element, keys)?;
        let name = element.require(name, "name")?;
        let three = |extent: Text| {
            let numbers =
                extent.split(',').map(|it| it.parse(SMALL)).collect::<Result<Vec<u8>>>()?;
            numbers.try_into().map_err(|_| extent.is_not("three numbers"))
        };
        let mut format = Format {
            name: name.identifier()?.into(),
            class: element.require(class, "class")?.plain("a class of formats")?.into(),
            block_size: element.require(size, "blockSize")?.parse(SMALL)?,
            block_extent: extent.map_or(Ok([1; 3]), three)?,
            packed: packed.map(|it| it.parse(SMALL)).transpose()?,
            compression: compression.map(|it| it.plain("a name")).transpose()?.map(String::from),
            components: Vec::new(),
            planes: Vec::new(),
        };
        while let Some(child) = self.cursor.child(element)? {
            match child.name {
                "component" => format.components.push(self.component(&child)?),
                "plane" => format.planes.push(self.plane(&child)?),
                "spirvimageformat" => {}
                _ => return Err(child.misplaced(element, &["component", "plane"])),
            }
            self.cursor.skip(&child)?;
        }
        self.document.formats.push((format, name.span));
        Ok(())
    }

    fn component(&self, element: &Element<'a>) -> Result<Component> {
        let keys = ["name", "bits", "numericFormat", "planeIndex"];
        let [name, bits, numeric, plane] = self.cursor.attributes(element, keys)?;
        let bits = Some(element.require(bits, "bits")?).filter(|it| it.text != "compressed");
        Ok(Component {
            name: element.require(name, "name")?.parse("one letter")?,
            bits: bits.map(|it| it.parse(SMALL)).transpose()?,
            numeric: element.require(numeric, "numericFormat")?.identifier()?.into(),
            plane: plane.map(|it| it.parse(SMALL)).transpose()?,
        })
    }

    fn plane(&self, element: &Element<'a>) -> Result<Plane> {
        let keys = ["widthDivisor", "heightDivisor", "compatible"];
        let [width, height, compatible] = self.cursor.attributes(element, keys)?;
        Ok(Plane {
            divisors: [
                element.require(width, keys[0])?.parse(SMALL)?,
                element.require(height, keys[1])?.parse(SMALL)?,
            ],
            compatible: element.require(compatible, keys[2])?.identifier()?.into(),
        })
    }
}
