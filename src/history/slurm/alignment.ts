import type { FieldKind } from "./fields.ts";

const UNSET = "||unknown|none|unlimited|partition_limit|invalid|n/a";
const orUnset = (form: string): RegExp => new RegExp(`^(${form}${UNSET})$`, "i");
const ANYTHING = /^/;

const FORMS: Readonly<Record<FieldKind, RegExp>> = {
  end: /^$/,
  id: /^\d+([_+.][^\s|]*)?$/,
  state: /^[A-Za-z_]{1,20}( by -?\d+)?\+?$/i,
  exit: /^(\d+(:\d+)?)?$/,
  date: orUnset("(?=.*\\d[:/.-]\\d|\\d{9})[\\w :/.,+-]{8,40}"),
  span: orUnset("[\\d-]+:[\\d:.]+"),
  amount: orUnset("\\d[\\d.]*[kmgtp]?[nc?]?"),
  resources: /^([\w/:.-]+=[^\s,]*(,[\w/:.-]+=[^\s,]*)*)?$/,
  list: /^(None assigned|(?:[^\s[\]]|\[[\d,-]+\])*)$/,
  word: /^[^\n]*$/,
  constraint: /^[^\n]*$/,
  prose: ANYTHING,
  name: ANYTHING,
  path: ANYTHING,
};

/** How unlikely one more delimiter is in a field. This only chooses between free texts. */
const STRETCH_COSTS: Readonly<Partial<Record<FieldKind, number>>> = {
  constraint: 1,
  prose: 2,
  name: 3,
  path: 4,
};
const CONSTRAINT = /^[\w&|*,.:=()[\]-]*$/;

export const isFreeText = (kind: FieldKind): boolean => kind in STRETCH_COSTS;

export interface Field {
  readonly kind: FieldKind;
  /** Whether the history takes its value, so that doubt about it matters. */
  readonly isRead: boolean;
  /** For a user, account or the like: whether sound rows have had this value. */
  readonly isFamiliar?: (text: string) => boolean;
}

/** One way to cut the first columns of a row, as a list from its last cell back. */
interface Cut {
  readonly text: string;
  readonly before: Cut | undefined;
  /** How many of its cells are odd. The cut with the fewest wins. */
  readonly oddities: number;
  readonly cost: number;
  /** The columns that an equally good cut reads otherwise. */
  readonly doubts: readonly number[];
}

export const fitsField = ({ kind }: Field, text: string): boolean => FORMS[kind].test(text);

/** An empty typed cell counts as odd, since `||` in a command offers one to any neighbour. */
function isOdd({ kind, isFamiliar }: Field, text: string): boolean {
  if (isFamiliar) return !isFamiliar(text);
  return kind === "constraint" ? !CONSTRAINT.test(text) : text === "" && !isFreeText(kind);
}

function better(one: Cut | undefined, other: Cut, column: number, fields: readonly Field[]): Cut {
  if (!one || one.oddities !== other.oddities) {
    return one && one.oddities < other.oddities ? one : other;
  }
  const doubts = new Set([...one.doubts, ...other.doubts]);
  let [left, right]: (Cut | undefined)[] = [one, other];
  for (let at = column; at >= 0 && left !== right; at--) {
    if (fields[at].isRead && left?.text !== right?.text) doubts.add(at);
    [left, right] = [left?.before, right?.before];
  }
  return { ...(other.cost < one.cost ? other : one), doubts: [...doubts] };
}

/**
 * Shares out the pieces of a row among fewer fields, so that each holds what its kind allows.
 * `cuts[extra]` is the best cut so far whose cells have taken `extra` pieces more than one each.
 */
export function align(
  pieces: readonly string[],
  fields: readonly Field[],
  delimiter: string,
): { cells: string[]; doubts: readonly number[] } | undefined {
  const surplus = pieces.length - fields.length;
  let cuts: Cut[] = [{ text: "", before: undefined, oddities: 0, cost: 0, doubts: [] }];
  for (const [column, field] of fields.entries()) {
    const { kind } = field;
    const isList = delimiter === "," && (kind === "resources" || kind === "list");
    const stretchCost = STRETCH_COSTS[kind] ?? (isList ? 0 : undefined);
    const longer: Cut[] = [];
    cuts.forEach((before, extra) => {
      const most = stretchCost === undefined ? extra : surplus;
      let text = pieces[column + extra];
      for (let taken = extra; taken <= most; text += delimiter + pieces[column + ++taken]) {
        if (!fitsField(field, text)) continue;
        const oddities = before.oddities + Number(isOdd(field, text));
        const cost = before.cost + (taken - extra) * (stretchCost ?? 0);
        const cut = { text, before, oddities, cost, doubts: before.doubts };
        longer[taken] = better(longer[taken], cut, column, fields);
      }
    });
    if (longer.length === 0) return undefined;
    cuts = longer;
  }
  const best = cuts[surplus];
  const cells: string[] = [];
  for (let cut: Cut | undefined = best; cut?.before; cut = cut.before) cells.push(cut.text);
  return best && { cells: cells.reverse(), doubts: best.doubts };
}
