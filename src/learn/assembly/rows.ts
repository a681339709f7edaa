import { setWhole, wholeAt } from "./arrays";

/**
 * Moves the rows whose bin is from `firstBin` to `lastBin` to the front, and returns their count.
 * Both sides keep their order, so that later passes read memory forwards.
 */
export function partitionRows(
  rows: usize,
  count: u32,
  bins: usize,
  firstBin: u32,
  lastBin: u32,
  spare: usize,
): u32 {
  let left: u32 = 0;
  for (let index: u32 = 0; index < count; index++) {
    // Writing to both sides is faster than a branch that cannot be predicted.
    const row = wholeAt(rows, index);
    setWhole(rows, left, row);
    setWhole(spare, index - left, row);
    left += u32(u32(load<u8>(bins + row)) - firstBin <= lastBin - firstBin);
  }
  // memory.copy goes byte by byte in a shared memory.
  for (let index = left; index < count; index++)
    setWhole(rows, index, wholeAt(spare, index - left));
  return left;
}

/** Lines up the gradient pairs of some rows, since every feature's histogram reads them. */
export function gatherPairs(rows: usize, count: u32, pairs: usize, gathered: usize): void {
  for (let index: u32 = 0; index < count; index++) {
    v128.store(gathered + (index << 4), v128.load(pairs + (wholeAt(rows, index) << 4)));
  }
}
