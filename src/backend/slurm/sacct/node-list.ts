/** More than any cluster has, and few enough that a damaged range cannot fill the memory. */
const MOST_NODES = 200_000;

function* expandRanges(ranges: string): Iterable<string> {
  for (const range of ranges.split(",")) {
    const match = /^(\d{1,9})-(\d{1,9})$/.exec(range);
    if (!match) yield range;
    else {
      for (let index = Number(match[1]); index <= Number(match[2]); index++) {
        yield String(index).padStart(match[1].length, "0");
      }
    }
  }
}

/**
 * The names in a list such as `n[1,3-4],gpu[08-09]`. `None assigned` has none, and so has a list
 * that was cut short or is too long to be real.
 */
export function expandNodes(list: string): string[] {
  if (/^(none( assigned)?|\(null\))$|\+$/i.test(list)) return [];
  const nodes: string[] = [];
  for (const [item] of list.matchAll(/(?:[^,[\]]|\[[^[\]]*\])+/g)) {
    const parts = item.split(/[[\]]/);
    if (parts.length > 15) return [];
    let names = [""];
    for (const [index, part] of parts.entries()) {
      const longer: string[] = [];
      for (const name of names) {
        for (const piece of index % 2 === 0 ? [part] : expandRanges(part)) {
          if (nodes.length + longer.push(name + piece) > MOST_NODES || name.length > 255) return [];
        }
      }
      names = longer;
    }
    for (const name of names) nodes.push(name);
  }
  return nodes;
}
