type Column = Float64Array | Float32Array | Int32Array | Uint32Array | Uint16Array | Uint8Array;

/** A copy of `column` with room for `capacity` values. The new ones are zero. */
export function widened<Kind extends Column>(column: Kind, capacity: number): Kind {
  const wider = new (column.constructor as new (length: number) => Kind)(capacity);
  wider.set(column);
  return wider;
}

/** Widens every typed array that is a field of `table`. */
export function widenColumns(table: object, capacity: number): void {
  for (const [name, column] of Object.entries(table)) {
    if (ArrayBuffer.isView(column)) Reflect.set(table, name, widened(column as Column, capacity));
  }
}

/** A table as policies see it. Growth replaces its columns, so keep the table, not a column. */
export type ReadonlyTable<Table> = {
  readonly [Name in keyof Table as Table[Name] extends (...args: never[]) => unknown
    ? never
    : Name]: Table[Name] extends Column ? ArrayLike<number> : Readonly<Table[Name]>;
};
