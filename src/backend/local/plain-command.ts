import { findProgram } from "./programs.ts";

const VARIABLE = /\$(?:\w+\b|\{\w+\})/.source;
const WORD = `(?:[\\w@%+=:,./*?-]|${VARIABLE}|'[^']*'|"(?:[^"$\`\\\\]|${VARIABLE})*")+`;
const ARGUMENT = `(?:(?:[12]?>>?|<) *)?${WORD}|[12]?>&[12]`;
const PLAIN = new RegExp(`^(([\\w./:+-]+)(?: +(?:${ARGUMENT}))*)(?: +#.*)?\\s*$`);

const HARMLESS_BUILTINS = new Set([":", "true", "false", "echo", "exit"]);
/** Programs on some systems, but to bash, words that run any command of its own. */
const COMMAND_PREFIXES = new Set(["time", "command"]);
/** The variables that mean something to bash have no small letters. */
const ORDINARY_NAME = /^(?=.*[a-z])[A-Za-z]\w*$|^FORESTALL_\w+$|^CUDA_VISIBLE_DEVICES$/;

const FUNCTIONS = new Set(
  Object.keys(process.env).map((name) => /^BASH_FUNC_(.+)(?:%%|\(\))$/.exec(name)?.[1]),
);

function isProgram(name: string): boolean {
  if (FUNCTIONS.has(name) || COMMAND_PREFIXES.has(name)) return false;
  return name.includes("/") || HARMLESS_BUILTINS.has(name) || findProgram(name) !== undefined;
}

/**
 * The command without its comment, if it cannot tell a subshell from a shell of its own: one
 * program, with arguments and redirections that use no variables but the job's.
 */
export function plainCommand(
  run: string,
  variables: Readonly<Record<string, string>>,
): string | undefined {
  const [, command, program] = PLAIN.exec(run) ?? [];
  if (command === undefined || !isProgram(program)) return undefined;
  const used = Array.from(command.matchAll(/\$\{?(\w+)/g), ([, name]) => name);
  const isPlain =
    used.every((name) => Object.hasOwn(variables, name)) &&
    Object.keys(variables).every((name) => ORDINARY_NAME.test(name));
  return isPlain ? command : undefined;
}
