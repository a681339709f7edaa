// Arrays are bare addresses in the memory that the caller laid out.

export function floatAt(array: usize, index: u32): f32 {
  return load<f32>(array + (index << 2));
}

export function setFloat(array: usize, index: u32, value: f32): void {
  store<f32>(array + (index << 2), value);
}

export function wholeAt(array: usize, index: u32): u32 {
  return load<u32>(array + (index << 2));
}

export function setWhole(array: usize, index: u32, value: u32): void {
  store<u32>(array + (index << 2), value);
}
