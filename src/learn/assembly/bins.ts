import { floatAt } from "./arrays";

/** The bin of a value: 0 if it is missing, else one more than the number of edges under it. */
function binOf(value: f32, edges: usize): u32 {
  let at = edges;
  at += usize(value > load<f32>(at, 508)) << 9;
  at += usize(value > load<f32>(at, 252)) << 8;
  at += usize(value > load<f32>(at, 124)) << 7;
  at += usize(value > load<f32>(at, 60)) << 6;
  at += usize(value > load<f32>(at, 28)) << 5;
  at += usize(value > load<f32>(at, 12)) << 4;
  at += usize(value > load<f32>(at, 4)) << 3;
  at += usize(value > load<f32>(at)) << 2;
  return u32((at - edges) >> 2) + u32(value >= -Infinity);
}

/** Bins one task's rows of `features` (row after row) into `bins` (column after column). */
export function binRows(
  task: u32,
  taskRows: u32,
  features: usize,
  rows: u32,
  columns: u32,
  edges: usize,
  bins: usize,
  columnBytes: u32,
): void {
  const end = min(rows, (task + 1) * taskRows);
  for (let column: u32 = 0; column < columns; column++) {
    const columnEdges = edges + (column << 10);
    const columnBins = bins + column * columnBytes;
    for (let row = task * taskRows; row < end; row++) {
      store<u8>(columnBins + row, binOf(floatAt(features, row * columns + column), columnEdges));
    }
  }
}
