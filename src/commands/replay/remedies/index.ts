export { compareRemedies, type RemedyComparison, type RemedyResult } from "./comparison.ts";
export { type Losses, lossesOf } from "./losses.ts";
export { type RemedyOptions, scenarioOf, syntheticHistory } from "./options.ts";
