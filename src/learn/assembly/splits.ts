// Histograms of gradient pairs by bin, and the best split that each one offers.
import { wholeAt } from "./arrays";
import { COUNT_BITS } from "./gradients";
import { drawBelow } from "./random";

/** 256 pairs and a cache line, so that features' equal bins do not share a cache set. */
const HISTOGRAM_BYTES: u32 = 4160;
const COUNT_MASK: i64 = (1 << COUNT_BITS) - 1;
/** A feature is its bins' address and its number of bins. */
const FEATURE_BYTES: u32 = 8;
/** A split is eight doubles, in the order that `storeSplit` writes them. */
const SPLIT_BYTES: u32 = 64;

// Every thread has an instance of its own, and so its own copy of these.
let l2: f64 = 0;
let leastCurvature: f64 = 0;
let leastRows: i64 = 0;

function fillFour(rows: usize, count: u32, pairs: usize, features: usize, histograms: usize): void {
  const first = load<u32>(features);
  const second = load<u32>(features, FEATURE_BYTES);
  const third = load<u32>(features, 2 * FEATURE_BYTES);
  const fourth = load<u32>(features, 3 * FEATURE_BYTES);
  for (let index: u32 = 0; index < count; index++) {
    const row = wholeAt(rows, index);
    const pair = v128.load(pairs + (index << 4));
    const a = histograms + (u32(load<u8>(first + row)) << 4);
    const b = histograms + (u32(load<u8>(second + row)) << 4);
    const c = histograms + (u32(load<u8>(third + row)) << 4);
    const d = histograms + (u32(load<u8>(fourth + row)) << 4);
    v128.store(a, i64x2.add(v128.load(a), pair));
    v128.store(b, i64x2.add(v128.load(b, HISTOGRAM_BYTES), pair), HISTOGRAM_BYTES);
    v128.store(c, i64x2.add(v128.load(c, 2 * HISTOGRAM_BYTES), pair), 2 * HISTOGRAM_BYTES);
    v128.store(d, i64x2.add(v128.load(d, 3 * HISTOGRAM_BYTES), pair), 3 * HISTOGRAM_BYTES);
  }
}

function sumOf(histogram: usize, from: u32, to: u32): v128 {
  let total = i64x2.splat(0);
  for (let bin = from; bin < to; bin++) total = i64x2.add(total, v128.load(histogram + (bin << 4)));
  return total;
}

function storeSplit(split: usize, score: f64, firstBin: u32, lastBin: u32, left: v128): void {
  store<f64>(split, score);
  store<f64>(split, f64(firstBin), 8);
  store<f64>(split, f64(lastBin), 16);
  store<f64>(split, f64(i64x2.extract_lane(left, 0)), 24);
  store<f64>(split, f64(i64x2.extract_lane(left, 1) >> COUNT_BITS), 32);
}

/** Tries sending left the bins from `firstBin` to each last bin in `[from, to)`. */
function scan(
  histogram: usize,
  total: v128,
  firstBin: u32,
  from: u32,
  to: u32,
  split: usize,
): void {
  const totalGradient = f64(i64x2.extract_lane(total, 0));
  const totalCurvature = f64(i64x2.extract_lane(total, 1) >> COUNT_BITS);
  const mostRows = (i64x2.extract_lane(total, 1) & COUNT_MASK) - leastRows;
  const before = sumOf(histogram, firstBin, from);
  let gradients = i64x2.extract_lane(before, 0);
  let packed = i64x2.extract_lane(before, 1);
  let best = load<f64>(split);
  let bestBin: u32 = 0;
  for (let bin = from; bin < to; bin++) {
    gradients += load<i64>(histogram + (bin << 4));
    packed += load<i64>(histogram + (bin << 4), 8);
    const curvature = f64(packed >> COUNT_BITS);
    if ((packed & COUNT_MASK) < leastRows || curvature < leastCurvature) continue;
    if ((packed & COUNT_MASK) > mostRows || totalCurvature - curvature < leastCurvature) break;
    const left = f64(gradients);
    const right = totalGradient - left;
    const leftDamped = curvature + l2;
    const rightDamped = totalCurvature - curvature + l2;
    // The score is a fraction, which is worth dividing out only when it is the best so far.
    const above = left * left * rightDamped + right * right * leftDamped;
    if (above > best * (leftDamped * rightDamped)) {
      best = above / (leftDamped * rightDamped);
      bestBin = bin;
    }
  }
  if (bestBin) storeSplit(split, best, firstBin, bestBin, sumOf(histogram, firstBin, bestBin + 1));
}

/** With a seed, only one random threshold is tried. Bin 0, the missing, may go either way. */
function bestSplit(histogram: usize, binCount: u32, seed: u32, turn: u32, split: usize): void {
  const total = sumOf(histogram, 0, binCount);
  const hasMissing = load<i64>(histogram, 8) !== 0;
  const thresholds = binCount - 2 + u32(hasMissing);
  const from = seed ? 1 + drawBelow(seed, turn, thresholds) : 1;
  const to = seed ? from + 1 : binCount;
  store<f64>(split, 0);
  scan(histogram, total, 1, from, to, split);
  if (hasMissing) scan(histogram, total, 0, from, to, split);
  store<f64>(split, f64(hasMissing), 40);
  store<f64>(split, f64(i64x2.extract_lane(total, 0)), 48);
  store<f64>(split, f64(i64x2.extract_lane(total, 1) >> COUNT_BITS), 56);
}

/**
 * For a task's four features: fills `histograms` from a leaf's rows, takes them away from the
 * parent's (if any) to leave the sibling's, and writes the leaf's and the sibling's best splits.
 */
export function findSplits(
  task: u32,
  features: usize,
  rows: usize,
  count: u32,
  pairs: usize,
  histograms: usize,
  parents: usize,
  splits: usize,
  seed: u32,
  leafRows: u32,
  leafCurvature: f64,
  penalty: f64,
): void {
  l2 = penalty;
  leastCurvature = leafCurvature;
  leastRows = leafRows;
  const first = task << 2;
  for (let feature = first; feature < first + 4; feature++) {
    const histogram = histograms + feature * HISTOGRAM_BYTES;
    const end = histogram + (load<u32>(features + feature * FEATURE_BYTES, 4) << 4);
    for (let at = histogram; at < end; at += 16) v128.store(at, i64x2.splat(0));
  }
  const offset = first * HISTOGRAM_BYTES;
  fillFour(rows, count, pairs, features + first * FEATURE_BYTES, histograms + offset);

  for (let feature = first; feature < first + 4; feature++) {
    const binCount = load<u32>(features + feature * FEATURE_BYTES, 4);
    const histogram = histograms + feature * HISTOGRAM_BYTES;
    const split = splits + 2 * feature * SPLIT_BYTES;
    bestSplit(histogram, binCount, seed, 2 * feature, split);
    if (!parents) continue;
    const sibling = parents + feature * HISTOGRAM_BYTES;
    for (let at: u32 = 0; at < binCount << 4; at += 16) {
      v128.store(sibling + at, i64x2.sub(v128.load(sibling + at), v128.load(histogram + at)));
    }
    bestSplit(sibling, binCount, seed, 2 * feature + 1, split + SPLIT_BYTES);
  }
}
