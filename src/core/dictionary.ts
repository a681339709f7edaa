/** The code of text that is absent or unknown. */
export const NO_LABEL: number = 0;

/** Gives each distinct text a small whole number, from 1, in order of first appearance. */
export class Dictionary {
  readonly #labels: string[] = [""];
  readonly #codes = new Map<string, number>([["", NO_LABEL]]);

  /** One more than the highest code. */
  get size(): number {
    return this.#labels.length;
  }

  intern(label: string): number {
    if (label === "") return NO_LABEL;
    let code = this.#codes.get(label);
    if (code === undefined) {
      code = this.#labels.push(label) - 1;
      this.#codes.set(label, code);
    }
    return code;
  }

  find(label: string): number | undefined {
    return this.#codes.get(label);
  }

  label(code: number): string {
    return this.#labels[code];
  }
}
