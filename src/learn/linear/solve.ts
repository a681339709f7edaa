import { createRequire } from "node:module";

/** Solves `symmetric × x = side` for each side. The matrix must be positive definite. */
export function solve(symmetric: number[][], sides: readonly Float64Array[]): number[][] {
  // Loaded on first use, since the default model has no need of it and a fit cannot await.
  const { CholeskyDecomposition, Matrix }: typeof import("ml-matrix") = createRequire(
    import.meta.url,
  )("ml-matrix");
  const columns = new Matrix(sides).transpose();
  return new CholeskyDecomposition(symmetric).solve(columns).transpose().to2DArray();
}
