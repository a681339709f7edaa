import {
  type ExtraColumn,
  type History,
  historyFrom,
  NUMBER_COLUMNS,
  type NumberColumnName,
  type RecordedCapacity,
  TEXT_COLUMNS,
  type TextColumn,
  type TextColumnName,
} from "../core/history.ts";
import { hasAnyValue, looksDated } from "./builder.ts";
import { extraColumnName } from "./columns.ts";
import { ByteLabels } from "./labels.ts";
import { checkAttemptCount } from "./limits.ts";

type Values = ExtraColumn["values"];

function picked<Column extends Float64Array | Int32Array | Uint8Array>(
  column: Column,
  rows: Int32Array,
): Column {
  const values = new (column.constructor as new (length: number) => Column)(rows.length);
  for (let at = 0; at < rows.length; at++) values[at] = column[rows[at]];
  return values;
}

/** Only these rows of a history, in this order. The time taken does not depend on the others. */
export function selectRows(history: History, rows: Int32Array): History {
  const select = (values: Values): Values =>
    values instanceof Float64Array
      ? picked(values, rows)
      : { codes: picked(values.codes, rows), labels: values.labels };
  const columns = [...TEXT_COLUMNS, ...NUMBER_COLUMNS].flatMap((name) => {
    const values = select(history[name]);
    return name === "job" || hasAnyValue(values) ? [[name, values]] : [];
  });
  return historyFrom({
    ...Object.fromEntries(columns),
    outcome: picked(history.outcome, rows),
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
        const text = column.labels.label(code);
        recoded[code] = areJobs ? labels.appendText(text) : labels.internText(text);
      }
      codes.set(picked(recoded, column.codes), offsets[index]);
    }
    return { codes, labels };
  };

  const isPresent = (name: NumberColumnName | TextColumnName): boolean =>
    parts.some((part) => hasAnyValue(part[name]));
  const outcome = new Uint8Array(length);
  for (const [index, part] of parts.entries()) outcome.set(part.outcome, offsets[index]);
  const extras = new Map(
    parts.flatMap((part) => part.extras.map((each) => [extraColumnName(each), each])),
  );
  const joined = historyFrom({
    ...Object.fromEntries(
      NUMBER_COLUMNS.filter(isPresent).map((name) => [
        name,
        joinNumbers(parts.map((part) => part[name])),
      ]),
    ),
    ...Object.fromEntries(
      TEXT_COLUMNS.filter((name) => name !== "job" && isPresent(name)).map((name) => [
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
