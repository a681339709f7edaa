export { binRows } from "./bins";
export { growForestTree } from "./forest";
export {
  addToScores,
  logisticGradients,
  quantileGradients,
  softmaxGradients,
  softmaxNormalisers,
} from "./gradients";
export { slopesToBias } from "./layers";
export { multiply } from "./matrices";
export { gatherPairs, partitionRows } from "./rows";
export { findSplits } from "./splits";
