// Sizes every task of three Nextflow workflows as it starts, and sums the memory wasted.
import { table } from "../dist/view/terminal.js";
import { percent, timeEvaluate } from "./forecast/traces.ts";

const WORKFLOWS = ["eager", "methylseq", "rnaseq"];

let product = 1;
const lines = WORKFLOWS.map((name) => {
  const { scores } = timeEvaluate(`memory-${name}`, `nextflow/${name}.csv.gz`, [
    "--from",
    "0",
  ]).evaluation;
  const [sized, , requested] = scores.map(({ memory }) => memory);
  if (!sized || !requested) throw new Error(`${name} has no measured peaks.`);
  const ratio = sized.wastedGibHours / requested.wastedGibHours;
  product *= ratio;
  const counts = [sized.attempts, requested.wastedGibHours, sized.wastedGibHours];
  return [
    name,
    ...counts.map((count) => count.toFixed(0)),
    ratio.toFixed(3),
    percent(sized.ranOutShare),
  ];
});

console.log(
  table(["Workflow", "Tasks", "GiB-hours as requested", "As sized", "Ratio", "Ran out"], lines),
);
console.log(`Geometric mean of the ratios: ${(product ** (1 / WORKFLOWS.length)).toFixed(3)}`);
