// A row's pair is two 64-bit integers: its gradient, and its curvature above a count of one.
// Integer sums are exact, so a histogram can be subtracted from its parent's without error.
// The weights arrive already scaled to the integers' unit.
import { floatAt, setFloat, wholeAt } from "./arrays";

export const COUNT_BITS: i64 = 24;

function setPair(pairs: usize, row: u32, gradient: f32, curvature: f32): void {
  const pair = pairs + (row << 4);
  store<i64>(pair, i64(gradient));
  store<i64>(pair, (i64(curvature) << COUNT_BITS) | 1, 8);
}

export function logisticGradients(
  task: u32,
  taskRows: u32,
  rows: u32,
  scores: usize,
  targets: usize,
  weights: usize,
  pairs: usize,
): void {
  const end = min(rows, (task + 1) * taskRows);
  for (let row = task * taskRows; row < end; row++) {
    const chance = f32(1) / (1 + Mathf.exp(-floatAt(scores, row)));
    const weight = floatAt(weights, row);
    setPair(pairs, row, weight * (chance - floatAt(targets, row)), weight * chance * (1 - chance));
  }
}

/** The log of the sum of each row's exponentiated scores, which lie class after class. */
export function softmaxNormalisers(
  task: u32,
  taskRows: u32,
  rows: u32,
  scores: usize,
  classes: u32,
  normalisers: usize,
): void {
  const end = min(rows, (task + 1) * taskRows);
  for (let row = task * taskRows; row < end; row++) {
    let largest = floatAt(scores, row);
    for (let label: u32 = 1; label < classes; label++) {
      largest = max(largest, floatAt(scores, label * rows + row));
    }
    let total: f32 = 0;
    for (let label: u32 = 0; label < classes; label++) {
      total += Mathf.exp(floatAt(scores, label * rows + row) - largest);
    }
    setFloat(normalisers, row, largest + Mathf.log(total));
  }
}

export function softmaxGradients(
  task: u32,
  taskRows: u32,
  rows: u32,
  scores: usize,
  targets: usize,
  weights: usize,
  pairs: usize,
  normalisers: usize,
  label: f32,
  damping: f32,
): void {
  const end = min(rows, (task + 1) * taskRows);
  for (let row = task * taskRows; row < end; row++) {
    const chance = Mathf.exp(floatAt(scores, row) - floatAt(normalisers, row));
    const weight = floatAt(weights, row);
    const gradient = chance - f32(floatAt(targets, row) === label);
    setPair(pairs, row, weight * gradient, weight * damping * chance * (1 - chance));
  }
}

export function quantileGradients(
  task: u32,
  taskRows: u32,
  rows: u32,
  scores: usize,
  targets: usize,
  weights: usize,
  pairs: usize,
  quantile: f32,
): void {
  const end = min(rows, (task + 1) * taskRows);
  for (let row = task * taskRows; row < end; row++) {
    const weight = floatAt(weights, row);
    const isOver = floatAt(scores, row) >= floatAt(targets, row);
    setPair(pairs, row, weight * (f32(isOver) - quantile), weight);
  }
}

export function addToScores(rows: usize, count: u32, scores: usize, value: f32): void {
  for (let index: u32 = 0; index < count; index++) {
    const row = wholeAt(rows, index);
    setFloat(scores, row, floatAt(scores, row) + value);
  }
}
