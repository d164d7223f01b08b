//! Reading and writing runs of up to 64 bits.

#[cfg(target_endian = "big")]
compile_error!("these bindings have bit-fields, which big-endian targets lay out otherwise");

/// The `width` bits from the bit `start` on.
#[inline]
pub(super) const fn get(bytes: &[u8], start: usize, width: usize, is_signed: bool) -> u64 {
    let top = ((window(bytes, start, width) >> (start % 8)) as u64) << (64 - width);
    if is_signed { (top as i64 >> (64 - width)) as u64 } else { top >> (64 - width) }
}

#[inline]
pub(super) const fn set(bytes: &mut [u8], start: usize, width: usize, value: u64) {
    let mask = ((1 << width) - 1) << (start % 8);
    let mut all = window(bytes, start, width) & !mask | (value as u128) << (start % 8) & mask;
    let mut index = start / 8;
    while index < (start + width).div_ceil(8) {
        bytes[index] = all as u8;
        all >>= 8;
        index += 1;
    }
}

/// The bytes that those bits are in, as a number.
#[inline]
const fn window(bytes: &[u8], start: usize, width: usize) -> u128 {
    let (mut all, mut index) = (0, (start + width).div_ceil(8));
    while index > start / 8 {
        index -= 1;
        all = all << 8 | bytes[index] as u128;
    }
    all
}
