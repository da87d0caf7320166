import type { Shown } from "../../protocol/mod.ts";
import { isSecretPath } from "../../protocol/secrets/names.ts";
import { MASK } from "../../protocol/secrets/text.ts";
import { fingerprintOf } from "../../protocol/secrets/values.ts";
import { isStore, membersOf } from "../adapters/pinia.ts";
import { guarded, NotRun } from "../guard/guard.ts";
import { peek, peekMember } from "../guard/peek.ts";
import { toRaw } from "../vue/reactivity.ts";
import { isRoute } from "../vue/router.ts";
import { type Derived, formsOf, isOrdinary } from "../values/derived.ts";
import { learnSecret } from "../values/known_secrets.ts";
import { isCommon, Mask, without } from "../values/mask.ts";
import { nameBeside } from "../values/neighbours.ts";
import { ABSENT } from "../guard/path.ts";
import { Elided, Password, sketchedSizes } from "../values/sketch.ts";
import {
  isDate,
  isMap,
  isPlain,
  isSet,
  machineryName,
  storedMember,
  tagOf,
} from "../values/shape.ts";
import { belowStore, innerFields, surveySecrets } from "./survey.ts";

/** How much of a value to show. */
export interface ShowOptions {
  /** About how many bytes. */
  budget?: number;
  /** How many levels of containers to open. */
  depth?: number;
  /** The first item, key or character to show. */
  offset?: number;
  /** The path that led to the value. Its keys decide whether the value is a secret. */
  keys?: readonly unknown[];
}

/** Where the walk stands. */
interface Place {
  budget: number;
  depth: number;
  offset: number;
  keys: readonly unknown[];
  ancestors: readonly unknown[];
}

/** A container, opened. Entries are read one at a time, since most are never shown. */
interface Container {
  open: string;
  close: string;
  size: number;
  keyed: boolean;
  entry(index: number): [key: unknown, read: () => unknown];
}

const MAX_DEPTH = 12;
/** Below this, an entry would be all punctuation. */
const MIN_SHARE = 48;

/** The size of a text in a reply, near enough: UTF-8, with control characters as escapes. */
export function sizeOf(text: string): number {
  const count = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  return text.length + 2 * count(/[^ -~]/g) + 3 * count(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu);
}

/** The start of a text, in about `budget` bytes once it is written by `write`. */
function fit(text: string, budget: number, write: (part: string) => string = String): string {
  let part = text.slice(0, Math.max(budget, 16));
  while (part.length > 16 && sizeOf(write(part)) > budget) part = part.slice(0, part.length * 0.9);
  return part;
}

/**
 * How one request sees values: as single lines, bounded and masked. Work is bounded with the text,
 * and nothing that is read here is subscribed to or cached.
 */
export class View extends Mask {
  /** Whether anything has been shown only in part. */
  cut = false;

  /** A value as one line. */
  show(value: unknown, options?: ShowOptions): Shown {
    return this.read(() => value, options);
  }

  /** What a function returns, or what it throws. */
  read(read: () => unknown, options: ShowOptions = {}): Shown {
    const { budget = 120, depth = 3, offset = 0, keys = [] } = options;
    const place = { budget, depth: Math.min(depth, MAX_DEPTH), offset, keys, ancestors: [] };
    // Even to list its keys, a proxy of the app's may read a computed.
    return guarded(() => this.#guarded(read, place));
  }

  override hides(value: unknown, keys: readonly unknown[]): boolean {
    if (this.showSecrets) return false;
    surveySecrets();
    if (isOrdinary(value, keys)) return isSecretPath(belowStore(keys), value);
    const hidden = super.hides(value, belowStore(keys));
    // A lone key may be only a guess at what a nameless value is.
    if (hidden && keys.length > 1 && typeof value === "string") learnSecret(value);
    if (hidden || typeof value !== "string") return hidden;
    const forms = this.#forms();
    return forms.has(value) || forms.isCharacter(value, keys.at(-1));
  }

  /**
   * An answer, with the secrets masked that were met only after part of it was written: a log may
   * give a value by its name below the line that has it in a URL.
   */
  reviewed<T>(answer: T): T {
    if (this.showSecrets) return answer;
    // A secret that is all letters could be part of a file's name.
    const secrets = this.secrets().filter((secret) => /[^a-z]/i.test(secret));
    if (!secrets.length || answer === undefined) return answer;
    const mask = (_: string, value: unknown) =>
      typeof value === "string" ? without(secrets, value) : value;
    return JSON.parse(JSON.stringify(answer, mask));
  }

  /** What lets the server find the known secrets in the source that it quotes. */
  fingerprints(): number[] {
    if (this.showSecrets) return [];
    return this.secrets().filter((it) => it.length > 5 && !isCommon(it)).slice(-200).map(
      fingerprintOf,
    );
  }

  protected override secrets(): string[] {
    surveySecrets();
    return [...super.secrets(), ...innerFields];
  }

  protected override withoutKnown(text: string): string {
    return this.#forms().mask(text);
  }

  #forms(): Derived {
    return formsOf(this.secrets());
  }

  /** The text that stands for a value which is not a string: a name, an error, a URL. */
  #label(text: string, budget: number, keys: readonly unknown[] = []): string {
    if (this.hides(text, keys.length ? keys : ["name"])) return `${MASK}>`;
    const [masked] = this.head(text, budget);
    const part = fit(masked, budget);
    return part === masked ? part : `${part}…`;
  }

  #guarded(read: () => unknown, place: Place): string {
    try {
      return this.#value(peek(read()), place);
    } catch (error) {
      let reason: string = typeof error;
      try {
        if (error instanceof NotRun) return this.#notRun(error, place);
        reason = isError(error) ? errorLine(error) : typeof error === "string" ? error : reason;
      } catch {
        // What was thrown cannot be read either.
      }
      return `<throws ${this.#label(reason, 160)}>`;
    }
  }

  #notRun({ state, cached }: NotRun, place: Place): string {
    if (state === "getter") return "<getter, not run>";
    if (state === "not computed yet") return `<${state}>`;
    return `<${state}, was ${this.#guarded(() => cached, place)}>`;
  }

  #value(value: unknown, place: Place): string {
    if (value === ABSENT) return "(absent)";
    if (this.hides(value, place.keys)) {
      return typeof value === "string"
        ? `${MASK} string, ${value.length} chars>`
        : `${MASK} number>`;
    }
    // By itself, an id may pass for the number of a card.
    if (isNumericId(value, place.keys.at(-1))) return JSON.stringify(value);
    switch (typeof value) {
      case "string":
        return this.#string(value, place);
      case "bigint":
        return this.text(`${value}n`, 80);
      case "function":
        return `ƒ ${this.#label(String(value.name), 40)}()`;
      case "object":
        return value === null ? "null" : this.#object(toRaw(value), place);
      default:
        return Object.is(value, -0)
          ? "-0"
          : this.#label(String(value), 80, typeof value === "symbol" ? place.keys : []);
    }
  }

  #string(whole: string, { budget, offset }: Place): string {
    // Masked before the offset is applied, or an offset could step past the start of a secret.
    const [text, unseen] = this.head(whole, offset + Math.max(budget, 16));
    const part = fit(text.slice(offset), budget, JSON.stringify);
    const left = Math.max(0, text.length - offset - part.length) + unseen;
    this.cut ||= left > 0;
    return JSON.stringify(part) +
      (left ? `… ${left} more chars${resume(offset, part.length)}` : "");
  }

  #object(raw: object, place: Place): string {
    if (raw instanceof Password) {
      const keys = isOrdinary(raw.value, place.keys) ? place.keys : ["password"];
      return this.#value(raw.value, { ...place, keys });
    }
    const name = raw instanceof Elided ? raw.text : machineryName(raw);
    const budget = Math.max(place.budget, 80);
    const tag = tagOf(raw);
    if (name) return this.#label(name, budget, raw instanceof Elided ? place.keys : []);
    if (isDate(raw)) return `Date(${Number.isNaN(+raw) ? "invalid" : localTime(raw)})`;
    if (isError(raw)) return this.#label(errorLine(raw), budget, place.keys);
    if (/^(RegExp|URL|URLSearchParams|Location|String)$/.test(tag)) {
      return `${tag}(${this.#label(String(raw), budget, place.keys)})`;
    }
    if (this.#spellsSecret(raw)) return `${MASK} characters>`;
    if (place.ancestors.includes(raw)) return "<cycle>";
    if (isStore(raw) && place.ancestors.length) return `Store(${this.#label(raw.$id, 40)})`;
    return this.#container(containerOf(raw), raw, place);
  }

  #spellsSecret(raw: object): boolean {
    if (this.showSecrets || !(Array.isArray(raw) || tagOf(raw) === "Uint8Array")) return false;
    const length = Math.min((raw as unknown[]).length, 8);
    const items = Array.from({ length }, (_, index) => storedMember(raw, index));
    return this.#forms().isSpeltBy(items.map((it) => it instanceof Password ? it.value : it));
  }

  #container({ open, close, size, keyed, entry }: Container, raw: object, place: Place): string {
    const { budget, depth, offset, keys } = place;
    const ancestors = [...place.ancestors, raw];
    const parts: string[] = [];
    open = this.#label(open, 60);
    let left = budget - sizeOf(open) - 16;
    let index = offset;
    for (; index < size && depth > 0 && left > 0; index++) {
      const [key, read] = entry(index);
      // Early entries may take more than an even share, since most leave theirs unused.
      const share = Math.min(left, Math.max(MIN_SHARE, left / Math.min((size - index + 1) / 2, 8)));
      const inner = { budget: share, depth: depth - 1, offset: 0, keys: [...keys, key], ancestors };
      const label = !keyed
        ? ""
        : isMap(raw)
        ? `${this.#guarded(() => key, { ...inner, keys })} => `
        : `${this.#key(key)}: `;
      const named = { keys: [...keys, nameBeside(raw, key) ?? key], budget: share - sizeOf(label) };
      const part = label + this.#guarded(read, { ...inner, ...named });
      left -= sizeOf(part) + 2;
      if (left < -16 && parts.length) break;
      parts.push(part);
    }
    const whole = sketchedSizes.get(raw) ?? size;
    if (index < whole) {
      this.cut = true;
      parts.push(`… ${whole - index}${index ? " more" : ""}${resume(offset, index - offset)}`);
    }
    return open + parts.join(", ") + close;
  }

  #key(key: unknown): string {
    const name = this.#label(String(key), 60);
    return /^[\p{L}\d_$]+$/u.test(name) ? name : JSON.stringify(name);
  }
}

/** From the start, the offset to go on from is plain to see. */
function resume(offset: number, shown: number): string {
  return offset || shown > 20 ? ` from offset ${offset + shown}` : "";
}

/** A time on the page's clock, with its zone: `2024-05-12T00:00:00+02:00`. */
function localTime(date: Date): string {
  const east = -date.getTimezoneOffset();
  const local = new Date(+date + east * 60_000).toJSON()?.replace(/(\.000)?Z$/, "");
  const zone = new Date(Math.abs(east) * 60_000).toISOString().slice(11, 16);
  return local ? local + (east ? (east < 0 ? "-" : "+") + zone : "Z") : date.toISOString();
}

function isNumericId(value: unknown, key: unknown): boolean {
  return /^(string|number)$/.test(typeof value) && /^\d{14,16}$/.test(String(value)) &&
    typeof key === "string" && /(\b|_)id$|Id$|ID$/.test(key);
}

function isError(value: unknown): value is Error {
  return /^(Error|DOMException)$/.test(tagOf(value));
}

function errorLine({ name, message }: Error): string {
  return `${name}: ${message}`;
}

function containerOf(raw: object): Container {
  if (isMap(raw)) {
    const at = cursor(raw.entries());
    const entry = (index: number) => {
      const [key, value] = at(index);
      return [key, () => value] as [unknown, () => unknown];
    };
    return { open: "Map{", close: "}", size: raw.size, keyed: true, entry };
  }
  if (isSet(raw)) {
    const at = cursor(raw.values());
    return {
      open: "Set{",
      close: "}",
      size: raw.size,
      keyed: false,
      entry: (i) => [i, () => at(i)],
    };
  }
  if (Array.isArray(raw) || (ArrayBuffer.isView(raw) && "length" in raw)) {
    const list = raw as ArrayLike<unknown>;
    const open = Array.isArray(raw) ? "[" : `${tagOf(raw)}[`;
    return { open, close: "]", size: list.length, keyed: false, entry: (i) => [i, () => list[i]] };
  }
  const [name, keys] = recordOf(raw);
  const read = (key: string) => () => storedMember(raw, key) ?? peekMember(raw, key);
  const entry = (i: number) => [keys[i], read(keys[i])] as [unknown, () => unknown];
  return { open: `${name}{`, close: "}", size: keys.length, keyed: true, entry };
}

/** What to call an object, and which of its keys are data. */
function recordOf(raw: object): [name: string, keys: string[]] {
  if (isStore(raw)) {
    const { state, getters } = membersOf(raw);
    return [`Store(${raw.$id})`, [...state, ...getters].map(({ name }) => name)];
  }
  if (isRoute(raw)) return ["Route", ["fullPath", "name", "params", "query", "meta"]];
  return [isPlain(raw) ? "" : String(raw.constructor?.name ?? ""), Object.keys(raw)];
}

/** Reads an iterator by rising index, without copying the collection behind it. */
function cursor<T>(iterator: Iterator<T>): (index: number) => T {
  let next = 0;
  return (index) => {
    for (; next < index; next++) iterator.next();
    next++;
    return iterator.next().value;
  };
}
