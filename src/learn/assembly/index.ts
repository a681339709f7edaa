export { binRows } from "./bins";
export {
  addToScores,
  logisticGradients,
  quantileGradients,
  softmaxGradients,
  softmaxNormalisers,
} from "./gradients";
export { gatherPairs, partitionRows } from "./rows";
export { findSplits } from "./splits";
