/** What the readers of forms give, in the same words for every library. */
import { readPath } from "../../protocol/paths.ts";
import { ABSENT, tryFollow } from "../guard/path.ts";
import { ownProvides } from "./provides.ts";
import type { Instance } from "../vue/types.ts";

export interface Form {
  instance: Instance;
  fields: Field[];
  /** The refs and raw objects that tell whether the whole form is valid. */
  validity: object[];
}

export interface Field {
  /** Its path in the form's values. */
  name: string;
  value(): unknown;
  error?: string;
  /** A field can be invalid before it shows an error. */
  valid?: boolean;
  /** Functions, texts such as `required|email`, or objects such as `{min: 3}`. */
  rules: unknown[];
  /** False for a field that only the form's schema or errors know of. */
  mounted: boolean;
  /** The refs and raw objects that hold its error. */
  sources: object[];
  /** The raw object that has its `valid` or `isValid`. */
  flags?: object;
}

/** What an instance provides under a symbol or a name. Each copy of a library has its own symbols. */
export function provided<T>(instance: Instance, name: string): T | undefined {
  const own = ownProvides(instance);
  const key = Reflect.ownKeys(own)
    .find((key) => (typeof key === "symbol" ? key.description : key) === name);
  return key === undefined ? undefined : own[key] as T;
}

/** What a form's values or rules have for a field. Its name may be one key, or a path. */
export function entryFor(all: unknown, name: string): unknown {
  const found = [[name], readPath(name)[0]].map((keys) => tryFollow(all, keys));
  return found.find((each) => each !== ABSENT);
}
