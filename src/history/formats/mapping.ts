import { InputError } from "../../core/errors.ts";
import { chooseName, closestName } from "../../core/suggest.ts";
import { parseDuration, parseSize } from "../../core/units.ts";
import { EXTRA_COLUMN_NAME, TABLE_COLUMNS } from "../columns.ts";
import type { ReadOptions } from "../options.ts";
import { type Header, keyOf } from "../table/header.ts";
import { ABSENT } from "../table/row.ts";

/** Columns that a user's table may have in place of ours. */
const INDIRECT_COLUMNS = [
  { name: "wait_seconds", kind: "seconds", aliases: ["wait_time"] },
  /** Slurm's list of resources, such as `cpu=4,mem=16G,gres/gpu=1`. */
  { name: "tres", kind: "text", aliases: ["req_tres", "alloc_tres"] },
];
const MAPPABLE = [...TABLE_COLUMNS, ...INDIRECT_COLUMNS];
const MOST_NAMES_SHOWN = 40;
const FINE_UNIT_SECONDS: Readonly<Record<string, number>> = { us: 1e-6, ns: 1e-9 };

/** Where a column of ours comes from, and the unit of its bare numbers if the user gave one. */
export interface Source {
  readonly column: number;
  readonly unit?: number;
}

const withoutUnit = (theirs: string): string => theirs.replace(/:[a-z]+$/i, "");

/** Whether a name in a header is one that we know or that the user has mapped. */
export function mappableTest({ map = {} }: ReadOptions): (key: string) => boolean {
  const names = MAPPABLE.flatMap(({ name, aliases }) => [name, ...aliases]);
  const keys = new Set([...names, ...Object.values(map).map(withoutUnit)].map(keyOf));
  return (key) => keys.has(key);
}

function unitOf(text: string, kind: string, pair: string): number {
  try {
    if (kind === "bytes") return parseSize(`1${text}`);
    if (kind === "time" || kind === "seconds") {
      return FINE_UNIT_SECONDS[text] ?? parseDuration(`1${text}`);
    }
  } catch {
    // The message below says more.
  }
  throw new InputError(
    `--map ${pair}: "${text}" is not a unit of this column. ` +
      "Sizes take B, K, M, G or T, and times ns, us, ms, s, min, h or d.",
  );
}

/** Matches a table's columns to ours: by `--map`, then by our names, then by common ones. */
export class Mapping {
  /** The columns that were taken by a common name, as `ours=theirs`. */
  readonly guesses: string[] = [];
  readonly #sources = new Map<string, Source>();

  /** `isPartial` is for JSON, where a later record may yet bring a mapped column. */
  constructor(header: Header, { map = {} }: ReadOptions, file: string, isPartial: boolean) {
    for (const [ours, theirs] of Object.entries(map)) {
      const isWhole = header.has(theirs) && header.names.includes(theirs);
      const name = isWhole ? theirs : withoutUnit(theirs);
      const kind = kindOf(ours);
      if (!header.has(name) && !isPartial) throw missing(`"${name}"`, name, header, file);
      const unit = name === theirs ? undefined : theirs.slice(name.length + 1);
      this.#sources.set(ours, {
        column: header.find(name),
        unit: unit === undefined ? undefined : unitOf(unit, kind, `${ours}=${theirs}`),
      });
    }
    const taken = new Set([...this.#sources.values()].map((source) => source.column));
    for (const isGuess of [false, true]) {
      for (const { name, aliases } of MAPPABLE) {
        const column = isGuess ? header.find(...aliases) : header.find(name);
        if (this.#sources.has(name) || column === ABSENT || taken.has(column)) continue;
        this.#sources.set(name, { column });
        if (isGuess) this.guesses.push(`${name}=${header.names[column]}`);
      }
    }
    for (const [column, name] of header.names.entries()) {
      if (EXTRA_COLUMN_NAME.test(name.toLowerCase()))
        this.#sources.set(name.toLowerCase(), { column });
    }
    if (!this.#sources.has("job") && Object.keys(map).length === 0) {
      throw missing("of job ids", "job", header, file);
    }
  }

  get(name: string): Source {
    return this.#sources.get(name) ?? { column: ABSENT };
  }

  entries(): Iterable<[string, Source]> {
    return this.#sources.entries();
  }
}

function kindOf(ours: string): string {
  const extra = EXTRA_COLUMN_NAME.exec(ours);
  if (extra) return extra[2];
  const names = MAPPABLE.map(({ name }) => name);
  return MAPPABLE[names.indexOf(chooseName("column in the attempts table named", ours, names))]
    .kind;
}

function missing(what: string, name: string, header: Header, file: string): InputError {
  const closest = closestName(name, header.names);
  const names = header.names.slice(0, MOST_NAMES_SHOWN).map((each) => each.slice(0, 40));
  return new InputError(
    `${file}: there is no column ${what}.${closest ? ` Did you mean "${closest}"?` : ""} ` +
      `It has ${names.join(", ")}. Name yours as in --map job=COLUMN,outcome=COLUMN.`,
  );
}
