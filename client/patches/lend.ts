/** Changes that last for one synchronous call, and are then taken back. */

/** Replaces a property. Returns what puts it back. */
export function lend(object: object, key: PropertyKey, descriptor: PropertyDescriptor): () => void {
  const own = Object.getOwnPropertyDescriptor(object, key);
  if (!Reflect.defineProperty(object, key, { configurable: true, ...descriptor })) return () => {};
  return () =>
    void (own ? Reflect.defineProperty(object, key, own) : Reflect.deleteProperty(object, key));
}

/** Assigns fields. Returns what puts the old values back. */
export function swap(object: object, fields: object): () => void {
  const before = Object.keys(fields).map((key) => [key, Reflect.get(object, key)] as const);
  const assign = (entries: Iterable<readonly [string, unknown]>) => {
    for (const [key, value] of entries) Reflect.set(object, key, value);
  };
  assign(Object.entries(fields));
  return () => assign(before);
}

/** Runs `work`, and then takes back the loans, last first. */
export function during<T>(loans: (() => void)[], work: () => T): T {
  try {
    return work();
  } finally {
    for (const undo of loans.toReversed()) undo();
  }
}
