// Products of 32-bit matrices, worked in tiles of 4 rows by 8 columns. Callers pad to those sizes.

function finish(at: usize, low: v128, high: v128, floor: v128): void {
  v128.store(at, f32x4.pmax(low, floor));
  v128.store(at, f32x4.pmax(high, floor), 16);
}

/**
 * out = max(floor, left × right + bias), for one task's rows. `right` and `out` lie row after row.
 * `left` is read by two strides, so it can be a transpose. `bias` may be 0 for none. If the
 * product is symmetric, the tiles under its diagonal are left out.
 */
export function multiply(
  task: u32,
  taskRows: u32,
  left: usize,
  leftRowBytes: u32,
  leftStepBytes: u32,
  right: usize,
  out: usize,
  rows: u32,
  steps: u32,
  columns: u32,
  bias: usize,
  floor: f32,
  isSymmetric: bool,
): void {
  const rowBytes = columns << 2;
  const floors = f32x4.splat(floor);
  const end = min(rows, (task + 1) * taskRows);
  for (let row = task * taskRows; row < end; row += 4) {
    for (let offset: u32 = isSymmetric ? (row & ~7) << 2 : 0; offset < rowBytes; offset += 32) {
      let low0 = bias ? v128.load(bias + offset) : f32x4.splat(0);
      let high0 = bias ? v128.load(bias + offset, 16) : f32x4.splat(0);
      let low1 = low0;
      let high1 = high0;
      let low2 = low0;
      let high2 = high0;
      let low3 = low0;
      let high3 = high0;
      let factors = left + row * leftRowBytes;
      const last = right + offset + steps * rowBytes;
      for (let at = right + offset; at < last; at += rowBytes) {
        const low = v128.load(at);
        const high = v128.load(at, 16);
        let factor = v128.load32_splat(factors);
        low0 = f32x4.add(low0, f32x4.mul(factor, low));
        high0 = f32x4.add(high0, f32x4.mul(factor, high));
        factor = v128.load32_splat(factors + leftRowBytes);
        low1 = f32x4.add(low1, f32x4.mul(factor, low));
        high1 = f32x4.add(high1, f32x4.mul(factor, high));
        factor = v128.load32_splat(factors + 2 * leftRowBytes);
        low2 = f32x4.add(low2, f32x4.mul(factor, low));
        high2 = f32x4.add(high2, f32x4.mul(factor, high));
        factor = v128.load32_splat(factors + 3 * leftRowBytes);
        low3 = f32x4.add(low3, f32x4.mul(factor, low));
        high3 = f32x4.add(high3, f32x4.mul(factor, high));
        factors += leftStepBytes;
      }
      const tile = out + row * rowBytes + offset;
      finish(tile, low0, high0, floors);
      finish(tile + rowBytes, low1, high1, floors);
      finish(tile + 2 * rowBytes, low2, high2, floors);
      finish(tile + 3 * rowBytes, low3, high3, floors);
    }
  }
}
