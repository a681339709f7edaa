import { createRequire } from "node:module";

/** Beyond this many terms, a solution takes minutes. */
const MOST_TERMS = 4000;

export function checkSolvable(terms: number): void {
  if (terms <= MOST_TERMS) return;
  throw new RangeError(`${terms} terms are over the limit of ${MOST_TERMS}. Use fewer columns.`);
}

/** Solves `symmetric × x = side` for each side. The matrix must be positive definite. */
export function solve(symmetric: number[][], sides: readonly Float64Array[]): number[][] {
  // Loaded on first use, since the default model has no need of it and a fit cannot await.
  const { CholeskyDecomposition, Matrix }: typeof import("ml-matrix") = createRequire(
    import.meta.url,
  )("ml-matrix");
  const columns = new Matrix(sides).transpose();
  return new CholeskyDecomposition(symmetric).solve(columns).transpose().to2DArray();
}
