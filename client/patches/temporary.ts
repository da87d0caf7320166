/** Changes to the page that last for one synchronous call. */

/** The patches of one call of `withPatches`. */
export class Patches {
  #undos: (() => void)[] = [];

  /** Has a function run when the call ends. */
  defer(undo: () => void): void {
    this.#undos.push(undo);
  }

  /** Replaces or adds a property. Returns false if the object does not allow that. */
  define(object: object, key: PropertyKey, descriptor: PropertyDescriptor): boolean {
    const own = Object.getOwnPropertyDescriptor(object, key);
    this.defer(() =>
      own ? Reflect.defineProperty(object, key, own) : Reflect.deleteProperty(object, key)
    );
    return Reflect.defineProperty(object, key, { configurable: true, ...descriptor });
  }

  /** Assigns some fields. */
  assign(object: object, fields: object): void {
    for (const [key, value] of Object.entries(fields)) {
      const before = Reflect.get(object, key);
      this.defer(() => Reflect.set(object, key, before));
      Reflect.set(object, key, value);
    }
  }

  /** Undoes every patch, last first. */
  undo(): void {
    for (const undo of this.#undos.splice(0).reverse()) {
      try {
        undo();
      } catch {
        // The app has made this one impossible. That is no reason to leave the others.
      }
    }
  }
}

/** Runs `work`, and then undoes the patches that it has made, however it ends. */
export function withPatches<T>(work: (patches: Patches) => T): T {
  const patches = new Patches();
  try {
    return work(patches);
  } finally {
    patches.undo();
  }
}
