import {
  type ExtraColumn,
  type History,
  historyFrom,
  NUMBER_COLUMNS,
  type RecordedCapacity,
  TEXT_COLUMNS,
  type TextColumn,
} from "../core/history.ts";
import { hasAnyValue, looksDated } from "./builder.ts";
import { extraColumnName } from "./columns.ts";
import { ByteLabels } from "./labels.ts";
import { checkAttemptCount } from "./limits.ts";

type Values = ExtraColumn["values"];

/** Only these rows of a history, in this order. */
export function selectRows(history: History, rows: Int32Array): History {
  const select = (values: Values): Values =>
    values instanceof Float64Array
      ? Float64Array.from(rows, (row) => values[row])
      : { codes: rows.map((row) => values.codes[row]), labels: values.labels };
  const names = [...TEXT_COLUMNS, ...NUMBER_COLUMNS].filter((name) => hasAnyValue(history[name]));
  return historyFrom({
    ...Object.fromEntries(names.map((name) => [name, select(history[name])])),
    job: select(history.job) as TextColumn,
    outcome: Uint8Array.from(rows, (row) => history.outcome[row]),
    extras: history.extras.map((extra) => ({ ...extra, values: select(extra.values) })),
    hasDates: history.hasDates,
    capacity: history.capacity,
  });
}

/** One history after another. Equal names become one, but each history's jobs stay its own. */
export function joinHistories(parts: readonly History[]): History {
  if (parts.length === 1) return parts[0];
  const offsets = [0];
  for (const part of parts) offsets.push(offsets[offsets.length - 1] + part.length);
  const length = offsets[parts.length];
  checkAttemptCount(length);

  const joinNumbers = (columns: (Values | undefined)[]): Float64Array => {
    const values = new Float64Array(length).fill(NaN);
    for (const [index, column] of columns.entries()) {
      if (column instanceof Float64Array) values.set(column, offsets[index]);
    }
    return values;
  };
  const joinTexts = (columns: (Values | undefined)[], areJobs: boolean = false): TextColumn => {
    const [codes, labels] = [new Int32Array(length), new ByteLabels()];
    for (const [index, column] of columns.entries()) {
      if (column === undefined || column instanceof Float64Array) continue;
      const recoded = new Int32Array(column.labels.size);
      for (let code = 1; code < recoded.length; code++) {
        const bytes = Buffer.from(column.labels.label(code));
        recoded[code] = labels[areJobs ? "append" : "intern"](bytes, 0, bytes.length);
      }
      codes.set(
        column.codes.map((code) => recoded[code]),
        offsets[index],
      );
    }
    return { codes, labels };
  };

  const outcome = new Uint8Array(length);
  for (const [index, part] of parts.entries()) outcome.set(part.outcome, offsets[index]);
  const extras = new Map(
    parts.flatMap((part) => part.extras.map((each) => [extraColumnName(each), each])),
  );
  const joined = historyFrom({
    ...Object.fromEntries(
      NUMBER_COLUMNS.map((name) => [name, joinNumbers(parts.map((part) => part[name]))]),
    ),
    ...Object.fromEntries(
      TEXT_COLUMNS.filter((name) => name !== "job").map((name) => [
        name,
        joinTexts(parts.map((part) => part[name])),
      ]),
    ),
    job: joinTexts(
      parts.map((part) => part.job),
      true,
    ),
    outcome,
    extras: [...extras].map(([key, extra]) => {
      const columns = parts.map(
        (part) => part.extras.find((each) => extraColumnName(each) === key)?.values,
      );
      return {
        ...extra,
        values: (extra.values instanceof Float64Array ? joinNumbers : joinTexts)(columns),
      };
    }),
    capacity: Object.assign({}, ...parts.map((part): RecordedCapacity => part.capacity)),
  });
  return { ...joined, hasDates: looksDated(joined) };
}
