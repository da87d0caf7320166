/** A secret whose name is not its key, but a value beside it. */
import { isSecretKey, mayNameSecret } from "../../protocol/secrets/names.ts";
import { isCode, isToken } from "../../protocol/secrets/values.ts";
import { isRef, storedValue, toRaw } from "../vue/reactivity.ts";
import { storedMember } from "./shape.ts";

const VALUE = /^(val|(model-?|default|initial|current)?value|content)$/i;
/** As often as not, one of these holds wording. */
const TEXT = /^(v|text|data)$/;
/** The keys that name a value, and after them those that may name an option or a column instead. */
const SURE = ["key", "Key", "k", "name", "Name", "header", "field", "autocomplete"];
const NAMING = [...SURE, "type", "id", "prop", "label", "title"];

/**
 * The name that makes a member a secret, as in `{key: "Authorization", value}` and
 * `["password", "…"]`.
 */
export function nameBeside(holder: object, key: unknown): string | undefined {
  const isPair = key === 1 && Array.isArray(holder) && holder.length === 2;
  if (!isPair && !(typeof key === "string" && (VALUE.test(key) || TEXT.test(key)))) {
    return undefined;
  }
  const isNaming = (name: unknown): name is string =>
    typeof name === "string" && name.length < 60 && mayNameSecret(name);
  // Most records end here, and a table has thousands.
  const keys = (isPair ? ["0"] : NAMING).filter((it) => it in holder && isNaming(held(holder, it)));
  const value = keys.length ? held(holder, key as string) : undefined;
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  if (TEXT.test(String(key)) && !isToken(String(value))) return undefined;
  // `["password", "email"]` is a list of fields, and `{label: "Password", value: "pw"}` an option.
  const isWord = !isCode(String(value)) && /^[a-z][a-zA-Z_.-]*$|^\d{0,3}$/.test(String(value));
  if (isWord && isSecretKey(value, "")) return undefined;
  return keys.filter((it) => !isWord || SURE.includes(it))
    .map((it) => held(holder, it) as string).find((name) => isSecretKey(name, value));
}

function held(holder: object, key: PropertyKey): unknown {
  const member = toRaw(storedMember(holder, key));
  return isRef(member) ? storedValue(member) : member;
}
