import type { ComponentChildren, VNode } from "preact";
import { formatNumber } from "../numbers.ts";
import { type Captioned, cssPercent, Figure } from "./frame.tsx";

export interface TableProps {
  header: readonly string[];
  rows: readonly (readonly ComponentChildren[])[];
  /** The first so many columns are set left, the rest right. */
  textColumns?: number;
  /** The index of a row to mark, such as the best policy's. */
  markedRow?: number;
}

/** On a narrow screen it scrolls sideways by itself, and the page does not. */
export function Table({ header, rows, textColumns = 1, markedRow }: TableProps): VNode {
  const kind = (column: number): string => (column < textColumns ? "text" : "number");
  return (
    <div class="scrolls">
      <table>
        <thead>
          <tr>
            {header.map((name, column) => (
              <th class={kind(column)}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr class={index === markedRow ? "marked" : undefined}>
              {row.map((cell, column) => (
                <td class={kind(column)}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export interface MatrixProps extends Captioned {
  /** What the rows and columns are, such as `actual \ forecast`. */
  corner: string;
  rowNames: readonly string[];
  columnNames: readonly string[];
  values: readonly (readonly number[])[];
}

/** Counts, each shaded by its share of its row: a confusion matrix. */
export function Matrix({ corner, rowNames, columnNames, values, ...caption }: MatrixProps): VNode {
  const rows = values.map((row, index) => {
    const sum = row.reduce((total, value) => total + value, 0) || 1;
    const cells = row.map((value) => (
      <span class="shaded" style={{ "--shade": cssPercent((0.55 * value) / sum) }}>
        {formatNumber(value)}
      </span>
    ));
    return [rowNames[index], ...cells];
  });
  return (
    <Figure {...caption}>
      <Table header={[corner, ...columnNames]} rows={rows} />
    </Figure>
  );
}
