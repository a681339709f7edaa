/** Values that could be mistaken for a key's own punctuation are quoted. */
function pair(name: string, value: string): string {
  return `${name}=${/[,\]"\n]/.test(value) ? JSON.stringify(value) : value}`;
}

/** Makes keys such as `align[lane=1,sample=a]`. The order in which `each` was typed is no part. */
export function keyMaker(
  name: string,
  variables: readonly string[],
): (values: readonly string[]) => string {
  if (variables.length === 0) return () => name;
  const order = variables.toSorted().map((variable) => variables.indexOf(variable));
  return (values) => `${name}[${order.map((at) => pair(variables[at], values[at])).join(",")}]`;
}

export interface Selection {
  readonly name: string;
  readonly variables: readonly string[];
  readonly values: readonly string[];
}

/** Reads `align[sample=$sample]`, which stands for the jobs of `align` with that value. */
export function parseSelection(text: string): Selection | undefined {
  const [, name, inside] = /^([^[]+)\[(.+)\]$/.exec(text) ?? [];
  const pairs = inside?.split(",").map((part) => /^(\w+)=(.*)$/.exec(part.trim()) ?? []);
  if (!pairs || pairs.some((match) => match.length === 0)) return undefined;
  return {
    name,
    variables: pairs.map((match) => match[1]),
    values: pairs.map((match) => match[2]),
  };
}

/** Fills `$name` and `${name}` from a job's own variables. */
export function fillVariables(
  text: string,
  env: Readonly<Record<string, string>>,
  onUnknown: (name: string) => never,
): string {
  return text.replace(/\$(?:(\w+)|\{([^}]*)\})/g, (_, bare?: string, braced?: string) => {
    const name = bare ?? braced ?? "";
    return Object.hasOwn(env, name) ? env[name] : onUnknown(name);
  });
}
