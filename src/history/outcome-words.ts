import { OUTCOME_CODES, OUTCOMES } from "../core/outcome.ts";
import { chooseName } from "../core/suggest.ts";
import type { ReadOptions } from "./options.ts";
import { quoted, type Tally } from "./reading.ts";

const EVERY_OTHER_WORD = "*";
const MOST_WORDS_SHOWN = 8;

/** A source's word for an ending, with its outcome and the number of attempts that had it. */
export interface Ending {
  readonly word: string;
  readonly outcome: number;
  attempts: number;
}

/** Turns words into outcomes: by the user's mapping first, then by the format's own rule. */
export class OutcomeWords {
  readonly #mapped = new Map<string, number>();
  readonly #unknown = new Map<string, Ending>();

  constructor({ outcomes = {} }: ReadOptions) {
    for (const [word, outcome] of Object.entries(outcomes)) {
      const code = OUTCOME_CODES[chooseName("outcome", outcome, OUTCOMES)];
      this.#mapped.set(word.toLowerCase(), code);
    }
  }

  ending(word: string, byRule: number | undefined): Ending {
    const outcome =
      this.#mapped.get(word.toLowerCase()) ?? byRule ?? this.#mapped.get(EVERY_OTHER_WORD);
    if (outcome !== undefined) return { word, outcome, attempts: 0 };
    const ending = this.#unknown.get(word) ?? { word, outcome: OUTCOME_CODES.unknown, attempts: 0 };
    if (word !== "") this.#unknown.set(word, ending);
    return ending;
  }

  noteUnknown(tally: Tally): void {
    const endings = [...this.#unknown.values()]
      .filter((ending) => ending.attempts > 0)
      .sort((one, other) => other.attempts - one.attempts);
    if (endings.length === 0) return;
    const shown = endings.slice(0, MOST_WORDS_SHOWN);
    const list = shown.map(({ word, attempts }) => `${quoted(word)} (${attempts})`).join(", ");
    const more = endings.length > shown.length ? ` and ${endings.length - shown.length} more` : "";
    tally.note(
      `These endings count as unknown: ${list}${more}. ` +
        "Say what they mean with --outcomes WORD=OUTCOME, where * is every other word.",
    );
  }
}
