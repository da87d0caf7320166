/** What the events of each key say, on a US keyboard. */
import { keysOf } from "../../protocol/steps.ts";
import { suggest } from "../values/suggest.ts";

/** One key, with the modifiers that are held while it is down. */
export interface Key extends KeyboardEventInit {
  key: string;
}

const MODIFIERS = { Shift: 16, Control: 17, Alt: 18, Meta: 91 };
const NAMED: Record<string, number> = {
  Enter: 13,
  Escape: 27,
  Tab: 9,
  Backspace: 8,
  Delete: 46,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Home: 36,
  End: 35,
  PageUp: 33,
  PageDown: 34,
  Insert: 45,
  ...MODIFIERS,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`F${i + 1}`, 112 + i])),
};

/** Each key that types: its code, its number, and its character without Shift and with. */
const TYPING: [code: string, keyCode: number, characters: string][] = [
  ["Space", 32, "  "],
  ["Semicolon", 186, ";:"],
  ["Equal", 187, "=+"],
  ["Comma", 188, ",<"],
  ["Minus", 189, "-_"],
  ["Period", 190, ".>"],
  ["Slash", 191, "/?"],
  ["Backquote", 192, "`~"],
  ["BracketLeft", 219, "[{"],
  ["Backslash", 220, "\\|"],
  ["BracketRight", 221, "]}"],
  ["Quote", 222, "'\""],
];
for (const [digit, shifted] of [...")!@#$%^&*("].entries()) {
  TYPING.push([`Digit${digit}`, 48 + digit, digit + shifted]);
}
for (const letter of "ABCDEFGHIJKLMNOPQRSTUVWXYZ") {
  TYPING.push([`Key${letter}`, letter.charCodeAt(0), letter.toLowerCase() + letter]);
}

/** The keys of a chord such as `Control+a`, in the order in which they go down. */
export function chordOf(chord: string): Key[] {
  const held: KeyboardEventInit = {};
  return keysOf(chord).map((given, index, all) => {
    const name = given !== "ControlOrMeta"
      ? given
      : /Mac/.test(navigator.platform)
      ? "Meta"
      : "Control";
    if (name in MODIFIERS) {
      Object.assign(held, { [name === "Control" ? "ctrlKey" : `${name.toLowerCase()}Key`]: true });
    } else if (index < all.length - 1) throw notAKey(name);
    return { ...keyFor(name, held.shiftKey), ...held };
  });
}

/** The key for a character, a name such as `Enter`, or a code such as `KeyA`. */
export function keyFor(given: string, isShifted = false): Key {
  const name = /^[\n\r]$/.test(given) ? "Enter" : given === "\t" ? "Tab" : given;
  const described = (key: string, code = "", keyCode = 0) => ({
    key,
    code,
    keyCode,
    which: keyCode,
  });
  if (Object.hasOwn(NAMED, name)) {
    return described(name, name in MODIFIERS ? `${name}Left` : name, NAMED[name]);
  }
  const isCharacter = [...name].length === 1;
  const [code, keyCode, characters] =
    TYPING.find(([code, , characters]) =>
      isCharacter ? characters.includes(name) : code === name
    ) ??
      [];
  if (isCharacter) return described(name, code, keyCode);
  if (!characters) throw notAKey(name);
  return described(characters[Number(isShifted)], code, keyCode);
}

function notAKey(name: string): Error {
  const advice = suggest(name, ["Space", ...Object.keys(NAMED)], "keys");
  return new Error(
    `value must be one key, such as "a" or "Control+Enter". type takes text. ${advice}`,
  );
}
