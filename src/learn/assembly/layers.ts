/**
 * Takes a layer's slopes back through its rectifier, if `outputs` is not 0, and sums them by
 * column, which gives the gradient of its bias.
 */
export function slopesToBias(
  slopes: usize,
  outputs: usize,
  rows: u32,
  columns: u32,
  biasGradient: usize,
): void {
  const rowBytes = columns << 2;
  const zero = f32x4.splat(0);
  for (let at: u32 = 0; at < rowBytes; at += 16) v128.store(biasGradient + at, zero);
  for (let row: u32 = 0; row < rows * rowBytes; row += rowBytes) {
    for (let at: u32 = 0; at < rowBytes; at += 16) {
      let slope = v128.load(slopes + row + at);
      if (outputs) slope = v128.and(slope, f32x4.gt(v128.load(outputs + row + at), zero));
      v128.store(slopes + row + at, slope);
      v128.store(biasGradient + at, f32x4.add(v128.load(biasGradient + at), slope));
    }
  }
}
