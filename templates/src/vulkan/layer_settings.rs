//! The values of a layer's setting, whose type another field tells.

use super::support::convert;
use super::{Bool32, LayerSettingEXT, LayerSettingTypeEXT as Type, Name};

/// What a setting of a layer can hold.
pub trait LayerValue {
    /// What Vulkan calls it.
    const TYPE: Type;
}

macro_rules! layer_values {
    ($($ty:ty: $name:ident),*) => {$(
        impl LayerValue for $ty {
            const TYPE: Type = Type::$name;
        }
    )*};
}

layer_values!(Bool32: BOOL32, i32: INT32, i64: INT64, u32: UINT32, u64: UINT64, f32: FLOAT32, f64: FLOAT64, Name<'_>: STRING);

impl<'a> LayerSettingEXT<'a> {
    /// Sets the values, with their count and their type.
    #[must_use]
    pub fn values<T: LayerValue>(mut self, values: &'a [T]) -> Self {
        (self.ty, self.value_count) = (T::TYPE, convert::count(values.len()));
        self.p_values = convert::start(values);
        self
    }
}
