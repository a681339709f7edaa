import { expect, test } from "vitest";
import { Random } from "../../core/random.ts";
import { allocateMatrix } from "../compute/matrices.ts";
import { Workspace } from "../compute/workspace.ts";
import { Adam } from "./adam.ts";
import { gradientError } from "./gradients.fixture.ts";
import { Network } from "./network.ts";

test.each([
  { sizes: [8, 3], rows: 1 },
  { sizes: [8, 16, 2], rows: 5 },
  { sizes: [16, 11, 9, 12], rows: 13 },
])("the gradient of $sizes over $rows rows is the measured slope", ({ sizes, rows }) => {
  const [workspace, random] = [new Workspace(), new Random(rows)];
  const network = new Network(workspace, sizes, rows);
  const inputs = allocateMatrix(workspace, rows, sizes[0]);
  for (const values of [network.parameters, inputs.values]) {
    values.set(values.map(() => random.normal() / 2));
  }
  const outputs = () =>
    network.forward(inputs, rows).values.subarray(0, rows * network.slopes.columns);
  const loss = () => outputs().reduce((total, value) => total + value ** 2 / 2, 0);

  network.slopes.values.set(outputs());
  network.backward(inputs, rows);
  expect(gradientError(network, loss)).toBeLessThan(0.01);

  network.gradient[network.gradient.length - 8] += Math.hypot(...network.gradient) / 10;
  expect(gradientError(network, loss)).toBeGreaterThan(0.05);
});

test("Adam's first step is its learning rate, and it finds the bottom of a narrow valley", () => {
  const [parameters, gradient] = [Float32Array.of(3, -2), new Float32Array(2)];
  const adam = new Adam({ parameters, gradient });
  for (let step = 0; step < 1000; step++) {
    gradient.set([parameters[0] - 1, 1000 * (parameters[1] - 2)]);
    adam.step(0.05);
    if (step === 0) expect([...parameters]).toEqual([expect.closeTo(2.95), expect.closeTo(-1.95)]);
  }
  expect([...parameters]).toEqual([expect.closeTo(1), expect.closeTo(2)]);
});
