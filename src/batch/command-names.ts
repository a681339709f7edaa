const INTERPRETER = /^(python|pypy|Rscript|perl|ruby|node|julia|java|(ba|z)?sh|time|env|nice)N?$/;
const NAME_WORDS = 4;
const NAME_LENGTH = 60;

/**
 * The name that a bare command shares with its siblings: its program, and the script that an
 * interpreter is given. Numbers are blanked, since `./part1.sh` and `./part2.sh` are one sweep.
 */
export function programName(command: string): string {
  const words: string[] = [];
  const step = command.replace(/^\s*(cd\s+\S+\s*(&&|;)\s*)?(\w+=\S*\s+)*/, "");
  for (const word of step.split(/[\s;|&<>()]+/, NAME_WORDS)) {
    if (word === "-c" || word === "-e") break;
    if (word === "" || word.startsWith("-")) continue;
    const name = word.slice(word.lastIndexOf("/") + 1).replace(/\d+(\.\d+)*/g, "N");
    const isInterpreter = INTERPRETER.test(name);
    words.push(isInterpreter ? name.replace(/N$/, "") : name);
    if (!isInterpreter) break;
  }
  return words.join(" ").slice(0, NAME_LENGTH) || "command";
}

/** Keys for jobs that are known by their command. A repeated command is one more job. */
export class CommandKeys {
  private readonly counts = new Map<string, number>();

  next(command: string): string {
    const count = (this.counts.get(command) ?? 0) + 1;
    this.counts.set(command, count);
    return count === 1 ? command : this.next(`${command} (${count})`);
  }
}
