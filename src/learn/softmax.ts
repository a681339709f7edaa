/** Turns `scores[from..to)` into probabilities, and returns the log of their normaliser. */
export function softmax(scores: Float64Array | Float32Array, from: number, to: number): number {
  let largest = -Infinity;
  for (let index = from; index < to; index++) largest = Math.max(largest, scores[index]);
  let total = 0;
  for (let index = from; index < to; index++) {
    scores[index] = Math.exp(scores[index] - largest);
    total += scores[index];
  }
  for (let index = from; index < to; index++) scores[index] /= total;
  return largest + Math.log(total);
}
