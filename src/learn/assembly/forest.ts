// One classification tree on a bootstrap sample, split by Gini impurity.
import { floatAt, setFloat, setWhole, wholeAt } from "./arrays";
import { drawBelow, scramble } from "./random";

// A sample is 8 bytes: a row with its class in the top byte, then its weight.
const ROW_MASK: u32 = 0xffffff;
const LEAF: u32 = 0xffffffff;

// Every thread has an instance of its own, and so its own copy of these.
let classes: u32 = 0;
let leastRows: u32 = 0;
/** For each bin, a count and then each class's weight, as doubles. All zero between uses. */
let histogram: usize = 0;
let binBytes: u32 = 0;
/** A bit for each bin that holds a sample, so that a small node need not visit all 256. */
let occupied: usize = 0;
let totals: usize = 0;
let lefts: usize = 0;
let bestScore: f64 = 0;
let bestFirstBin: u32 = 0;
let bestLastBin: u32 = 0;

function addTo(address: usize, value: f64): void {
  store<f64>(address, load<f64>(address) + value);
}

/** Returns how many rows were drawn at least once. */
function bootstrap(
  seed: u32,
  rows: u32,
  labels: usize,
  weights: usize,
  to: usize,
  draws: usize,
): u32 {
  for (let row: u32 = 0; row < rows; row++) setWhole(draws, row, 0);
  for (let turn: u32 = 0; turn < rows; turn++) {
    const row = drawBelow(seed, turn, rows);
    setWhole(draws, row, wholeAt(draws, row) + 1);
  }
  let count: u32 = 0;
  for (let row: u32 = 0; row < rows; row++) {
    const weight = f32(wholeAt(draws, row)) * floatAt(weights, row);
    setWhole(to, 2 * count, row | (u32(floatAt(labels, row)) << 24));
    setFloat(to, 2 * count + 1, weight);
    count += u32(weight > 0);
  }
  return count;
}

/** Fills `totals`, and says whether there is more than one class. */
function isMixed(from: usize, to: usize): bool {
  for (let label: u32 = 0; label < classes; label++) store<f64>(totals + (label << 3), 0);
  let differences: u32 = 0;
  for (let at = from; at < to; at += 8) {
    addTo(totals + (u32(load<u8>(at, 3)) << 3), load<f32>(at, 4));
    differences |= load<u8>(at, 3) ^ load<u8>(from, 3);
  }
  return differences !== 0;
}

function fillHistogram(from: usize, to: usize, bins: usize): void {
  for (let at = from; at < to; at += 8) {
    const bin = u32(load<u8>(bins + (load<u32>(at) & ROW_MASK)));
    const cell = histogram + bin * binBytes;
    addTo(cell, 1);
    addTo(cell + 8 + (u32(load<u8>(at, 3)) << 3), load<f32>(at, 4));
    const word = occupied + ((bin >> 6) << 3);
    store<u64>(word, load<u64>(word) | (u64(1) << bin));
  }
}

function clearHistogram(): void {
  for (let word: u32 = 0; word < 4; word++) {
    for (let bits = load<u64>(occupied + (word << 3)); bits; bits &= bits - 1) {
      const cell = histogram + ((word << 6) + u32(ctz(bits))) * binBytes;
      for (let at: u32 = 0; at < binBytes; at += 8) store<f64>(cell + at, 0);
    }
    store<u64>(occupied + (word << 3), 0);
  }
}

/** Higher is purer. */
function purity(): f64 {
  let leftWeight: f64 = 0;
  let rightWeight: f64 = 0;
  let leftSquares: f64 = 0;
  let rightSquares: f64 = 0;
  for (let at: u32 = 0; at < classes << 3; at += 8) {
    const left = load<f64>(lefts + at);
    const right = load<f64>(totals + at) - left;
    leftWeight += left;
    rightWeight += right;
    leftSquares += left * left;
    rightSquares += right * right;
  }
  return (leftSquares * rightWeight + rightSquares * leftWeight) / (leftWeight * rightWeight);
}

/** Tries each gap between occupied bins, with the bins from `firstBin` on going left. */
function scan(firstBin: u32, count: u32): void {
  for (let at: u32 = 0; at < classes << 3; at += 8) store<f64>(lefts + at, 0);
  let leftRows: u32 = 0;
  for (let word: u32 = 0; word < 4; word++) {
    for (let bits = load<u64>(occupied + (word << 3)); bits; bits &= bits - 1) {
      const bin = (word << 6) + u32(ctz(bits));
      if (bin < firstBin) continue;
      const cell = histogram + bin * binBytes;
      leftRows += u32(load<f64>(cell));
      for (let at: u32 = 0; at < classes << 3; at += 8) addTo(lefts + at, load<f64>(cell + at, 8));
      if (bin === 0 || leftRows < leastRows || count - leftRows < leastRows) continue;
      const score = purity();
      if (score > bestScore) {
        bestScore = score;
        bestFirstBin = firstBin;
        bestLastBin = bin;
      }
    }
  }
}

/** Half way to the next occupied bin, which serves unseen rows better than the near side. */
function middleOfGap(bin: u32): u32 {
  for (let next = bin + 1; next < 256; next++) {
    if (load<f64>(histogram + next * binBytes) > 0) return (bin + next - 1) >> 1;
  }
  return 255;
}

/** Whether this column gives the best split so far. */
function improves(from: usize, to: usize, bins: usize): bool {
  const before = bestScore;
  const count = u32(to - from) >> 3;
  fillHistogram(from, to, bins);
  scan(1, count);
  if (load<f64>(histogram) > 0) scan(0, count);
  if (bestScore > before) bestLastBin = middleOfGap(bestLastBin);
  clearHistogram();
  return bestScore > before;
}

/** Moves the samples that go left to the front, and returns where the others begin. */
function partition(from: usize, to: usize, bins: usize): usize {
  let middle = from;
  for (let at = from; at < to; at += 8) {
    const sample = load<u64>(at);
    const bin = u32(load<u8>(bins + (u32(sample) & ROW_MASK)));
    store<u64>(at, load<u64>(middle));
    store<u64>(middle, sample);
    middle += usize(bin - bestFirstBin <= bestLastBin - bestFirstBin) << 3;
  }
  return middle;
}

function writeFour(at: usize, first: u32, second: u32, third: u32, fourth: u32): usize {
  v128.store(at, i32x4(first, second, third, fourth));
  return at + 16;
}

/**
 * Grows tree `firstTree + task` in the task's own plot (laid out in ../trees/forest.ts), and logs
 * each node as four numbers: node, column, first and last bin to the left; or for a leaf: node,
 * LEAF, first and end sample. The log's first number is its length in nodes.
 */
export function growForestTree(
  task: u32,
  firstTree: u32,
  seed: u32,
  plots: usize,
  bins: usize,
  labels: usize,
  weights: usize,
  rows: u32,
  columns: u32,
  classCount: u32,
  triedColumns: u32,
  leafRows: u32,
): void {
  const plot = plots + task * 20;
  const samples = wholeAt(plot, 0);
  const log = wholeAt(plot, 1);
  const order = wholeAt(plot, 2);
  const stack = wholeAt(plot, 3);
  classes = classCount;
  leastRows = leafRows;
  binBytes = (classes + 1) << 3;
  occupied = wholeAt(plot, 4);
  histogram = occupied + 32;
  totals = histogram + 256 * binBytes;
  lefts = totals + binBytes;
  for (let column: u32 = 0; column < columns; column++) setWhole(order, column, column);

  const treeSeed = scramble(seed + firstTree + task);
  const count = bootstrap(treeSeed, rows, labels, weights, samples, log);
  let turn = rows;
  let nodes: u32 = 1;
  let entry = log + 16;
  for (let top = writeFour(stack, 0, samples, samples + (count << 3), 0); top > stack; ) {
    top -= 16;
    const node = wholeAt(top, 0);
    const from = wholeAt(top, 1);
    const to = wholeAt(top, 2);
    let best = LEAF;
    bestScore = 0;
    if ((to - from) >> 3 >= 2 * leafRows && isMixed(from, to)) {
      // Columns that cannot split the node do not end the search.
      for (
        let tried: u32 = 0;
        tried < columns && (tried < triedColumns || best === LEAF);
        tried++
      ) {
        const drawn = tried + drawBelow(treeSeed, turn++, columns - tried);
        const column = wholeAt(order, drawn);
        setWhole(order, drawn, wholeAt(order, tried));
        setWhole(order, tried, column);
        if (improves(from, to, bins + column * rows)) best = column;
      }
    }
    if (best === LEAF) {
      entry = writeFour(entry, node, LEAF, (from - samples) >> 3, (to - samples) >> 3);
      continue;
    }
    entry = writeFour(entry, node, best, bestFirstBin, bestLastBin);
    const middle = partition(from, to, bins + best * rows);
    // The smaller child goes on top, which keeps the stack shorter than the bits in a row number.
    const isLeftSmall = middle - from < to - middle;
    writeFour(top + (isLeftSmall ? 16 : 0), nodes, from, middle, 0);
    writeFour(top + (isLeftSmall ? 0 : 16), nodes + 1, middle, to, 0);
    top += 32;
    nodes += 2;
  }
  setWhole(log, 0, nodes);
}
