import { Random } from "../core/random.ts";
import { type Dataset, toTraining } from "./estimator.ts";
import { Neighbours } from "./neighbours.ts";

const NEIGHBOURS = 5;

/**
 * Balances the classes by SMOTE (Chawla et al., 2002): each new row lies at a random point between
 * a row of a small class and one of its five nearest in that class. New rows follow the old ones.
 */
export function smote(dataset: Dataset, seed: number): Dataset {
  const data = toTraining(dataset, true);
  if (!data.features.every(Number.isFinite)) {
    throw new RangeError("SMOTE needs every value. Standardise the data first, which fills gaps.");
  }
  const members = Array.from({ length: data.classes }, (): number[] => []);
  for (const [row, label] of data.targets.entries()) members[label].push(row);
  const present = members.filter((rows) => rows.length > 0);
  const largest = Math.max(...present.map((rows) => rows.length));

  const { columns, classes } = data;
  const rows = largest * present.length;
  const features = new Float32Array(rows * columns);
  const [targets, weights] = [new Float32Array(rows), new Float32Array(rows)];
  features.set(data.features);
  targets.set(data.targets);
  weights.set(data.weights);

  const random = new Random(seed);
  let next = data.rows;
  for (const own of present.filter(({ length }) => length < largest)) {
    const neighbours = new Neighbours(data, own);
    const nearest: number[][] = [];
    for (const end = next + largest - own.length; next < end; next++) {
      const member = random.below(own.length);
      const row = own[member];
      nearest[member] ??= neighbours.nearest(row, NEIGHBOURS);
      const other = nearest[member][random.below(nearest[member].length)] ?? row;
      const along = random.next();
      for (let column = 0; column < columns; column++) {
        const from = features[row * columns + column];
        features[next * columns + column] =
          from + along * (features[other * columns + column] - from);
      }
      [targets[next], weights[next]] = [targets[row], weights[row]];
    }
  }
  return { rows, columns, features, targets, weights, classes };
}
