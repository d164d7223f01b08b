//! The vector types, which the C headers have and the registry does not.

macro_rules! vectors {
    ($($item:ty: $($name:ident [$len:literal] $align:literal)*, $three:ident = $four:ident;)*) => {$(
        $(
            /// A vector, aligned to its size. `s` holds its components.
            #[derive(Debug, Clone, Copy, Default, PartialEq)]
            #[repr(C, align($align))]
            pub struct $name {
                /// The components, in order.
                pub s: [$item; $len],
            }
        )*

        /// A vector of three components, which has the size of one of four.
        pub type $three = $four;
    )*};
}

/// Gives `$then` each vector type, with its item's type, length and alignment.
macro_rules! with_vectors {
    ($then:ident) => {
        $then! {
            i8: cl_char2[2] 2 cl_char4[4] 4 cl_char8[8] 8 cl_char16[16] 16, cl_char3 = cl_char4;
            u8: cl_uchar2[2] 2 cl_uchar4[4] 4 cl_uchar8[8] 8 cl_uchar16[16] 16, cl_uchar3 = cl_uchar4;
            i16: cl_short2[2] 4 cl_short4[4] 8 cl_short8[8] 16 cl_short16[16] 32, cl_short3 = cl_short4;
            u16: cl_ushort2[2] 4 cl_ushort4[4] 8 cl_ushort8[8] 16 cl_ushort16[16] 32, cl_ushort3 = cl_ushort4;
            u16: cl_half2[2] 4 cl_half4[4] 8 cl_half8[8] 16 cl_half16[16] 32, cl_half3 = cl_half4;
            i32: cl_int2[2] 8 cl_int4[4] 16 cl_int8[8] 32 cl_int16[16] 64, cl_int3 = cl_int4;
            u32: cl_uint2[2] 8 cl_uint4[4] 16 cl_uint8[8] 32 cl_uint16[16] 64, cl_uint3 = cl_uint4;
            i64: cl_long2[2] 16 cl_long4[4] 32 cl_long8[8] 64 cl_long16[16] 128, cl_long3 = cl_long4;
            u64: cl_ulong2[2] 16 cl_ulong4[4] 32 cl_ulong8[8] 64 cl_ulong16[16] 128, cl_ulong3 = cl_ulong4;
            f32: cl_float2[2] 8 cl_float4[4] 16 cl_float8[8] 32 cl_float16[16] 64, cl_float3 = cl_float4;
            f64: cl_double2[2] 16 cl_double4[4] 32 cl_double8[8] 64 cl_double16[16] 128, cl_double3 = cl_double4;
        }
    };
}

pub(crate) use with_vectors;

with_vectors!(vectors);
