import type { Workspace } from "./workspace.ts";

const TILE_COLUMNS = 8;
const TASK_ROWS = 32;

/** A product of fewer multiplications than this is done before another thread could join in. */
const WORTH_SHARING = 500_000;

/** The size to allocate for this many rows or columns, since the kernel works in whole tiles. */
export function padded(size: number): number {
  return Math.ceil(size / TILE_COLUMNS) * TILE_COLUMNS;
}

/** A matrix in a workspace, row after row. */
export interface Matrix {
  readonly values: Float32Array;
  /** A padded size. */
  readonly columns: number;
}

export function allocateMatrix(workspace: Workspace, rows: number, columns: number): Matrix {
  const values = workspace.allocate(Float32Array, padded(rows) * padded(columns));
  return { values, columns: padded(columns) };
}

/** out = max(floor, left × right + bias), over the first `rows` rows. */
export function multiply(
  workspace: Workspace,
  [left, right, out]: readonly [Matrix, Matrix, Matrix],
  rows: number,
  bias?: Float32Array,
  floor = -Infinity,
): void {
  const taskRows = rowsPerTask(rows, left.columns * right.columns);
  workspace.runTasks("multiply", Math.ceil(rows / taskRows), [
    taskRows,
    left.values.byteOffset,
    4 * left.columns,
    4,
    right.values.byteOffset,
    out.values.byteOffset,
    rows,
    left.columns,
    right.columns,
    bias?.byteOffset ?? 0,
    floor,
    0,
  ]);
}

/** out = leftᵀ × right, over the first `rows` rows of both. If symmetric, only its upper half. */
export function multiplyTransposed(
  workspace: Workspace,
  [left, right, out]: readonly [Matrix, Matrix, Matrix],
  rows: number,
  isSymmetric = false,
): void {
  const taskRows = rowsPerTask(left.columns, rows * right.columns);
  workspace.runTasks("multiply", Math.ceil(left.columns / taskRows), [
    taskRows,
    left.values.byteOffset,
    4,
    4 * left.columns,
    right.values.byteOffset,
    out.values.byteOffset,
    left.columns,
    rows,
    right.columns,
    0,
    -Infinity,
    Number(isSymmetric),
  ]);
}

function rowsPerTask(rows: number, rowCost: number): number {
  return rows * rowCost < WORTH_SHARING ? padded(rows + 1) : TASK_ROWS;
}
