import { Argument, type Command } from "commander";
import { examples } from "../flags.ts";

/** Each script hands `forestall completion` the words so far, and offers files if it gets none. */
const SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_forestall() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$(printf %q "$word")"); done \\
    < <(forestall completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _forestall forestall`,
  zsh: `_forestall() {
  local -a found
  found=(\${(f)"$(forestall completion zsh -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _forestall forestall`,
  fish: `function __forestall
  set -l word (commandline -ct)
  forestall completion fish -- (commandline -opc)[2..] "$word" 2>/dev/null
end
complete -c forestall -a '(__forestall)'`,
};

export function define(command: Command): void {
  command
    .description("Print a script that makes a shell complete commands, flags and names.")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .argument("[words...]", "for the script's own use: a command line to complete")
    .action(async (shell: string, words: string[]) => {
      if (words.length === 0) return console.log(SCRIPTS[shell]);
      const { completions } = await import("../completions.ts");
      for (const word of await completions(words)) console.log(word);
    });
  examples(command, ['eval "$(forestall completion bash)"', "forestall completion fish | source"]);
}
