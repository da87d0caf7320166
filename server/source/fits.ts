/** For each kind of thing that a library holds: which files may have it, and how well an entry fits it. */
import type { Written } from "../../protocol/mod.ts";
import type { Entry } from "./entries.ts";

/** The file that is being searched. */
export interface Within {
  content: string;
  /** From the project's folder. */
  path: string;
  /** Whether it is the file of the component that the thing belongs to. */
  isOwn: boolean;
  isForLocale: boolean;
}

interface Fitting {
  /** A quick test, so that few files are parsed. */
  mayHold(written: Written, within: Within): boolean;
  /** Higher is better, and zero is not at all. */
  fit(entry: Entry, written: Written, within: Within): number;
}

export const FITS: Record<Written["kind"], Fitting> = {
  message: {
    mayHold: ({ keys, locale }, { content, isForLocale }) =>
      content.includes(keys.at(-1)!) &&
      (isForLocale || new RegExp(`\\b${RegExp.escape(locale!)}\\b`).test(content)),
    fit: messageFit,
  },
  rule: {
    // Outside its form's own file, only its message marks a rule.
    mayHold: ({ text }, { content, isOwn }) =>
      isOwn || (text !== undefined && content.includes(text)),
    fit: ruleFit,
  },
  state: {
    mayHold: ({ keys }, { content, path }) =>
      content.includes(keys[0]) && (/store|vuex/i.test(path) || /vuex/.test(content)),
    fit: stateFit,
  },
  key: {
    mayHold: ({ keys }, { content }) =>
      content.includes(keys[0]) && /use(State|\w*AsyncData)/.test(content),
    fit: ({ keys, callee = "" }, { keys: [key] }) =>
      Number(keys[0] === key && /^use(State|\w*AsyncData)$/.test(callee)),
  },
};

/** Whether a name is that of a locale, however it is spelt: `zh-CN`, `zh_cn`, `zhCN`. */
export function isLocale(name: string, locale: string): boolean {
  const fold = (text: string) => text.replace(/[-_]/g, "").toLowerCase();
  return fold(name) === fold(locale);
}

/** The page cuts a long text, and masks a secret in it. */
function isSameText(source: string, shown: string): boolean {
  const [start] = shown.split(/…$|<masked/);
  return start === shown ? source === shown : source.startsWith(start);
}

/** A file may hold all locales, one, or one part of one, so either path may be the end of the other. */
function messageFit(
  entry: Entry,
  { keys, text, locale }: Written,
  { isForLocale }: Within,
): number {
  if (entry.text === undefined || (text !== undefined && !isSameText(entry.text, text))) return 0;
  const [own, wanted] = [entry.keys, keys].map((each) => `.${each.join(".")}`);
  if (!own.endsWith(wanted) && !wanted.endsWith(own)) return 0;
  const isOfLocale = isForLocale || entry.keys.some((key) => isLocale(key, locale!));
  if (!isOfLocale && text === undefined) return 0;
  return 1 + 2 * Number(isOfLocale) + Number(own.endsWith(wanted));
}

/** Best is the message under the field's key; then the message alone; then the code under that key. */
function ruleFit(entry: Entry, { keys, text }: Written, { isOwn }: Within): number {
  const field = keys.findLast((key) => !/^\d+$/.test(key)) ?? "";
  if (entry.text === undefined) {
    return Number(isOwn && entry.isCode === true && entry.keys.at(-1) === field);
  }
  if (text === undefined || !isSameText(entry.text, text)) return 0;
  return entry.keys.includes(field) ? 3 : 2;
}

/** A property below something called state, as far down the path as the source goes. Its module's name breaks a tie. */
function stateFit(entry: Entry, { keys, module }: Written, { path, content }: Within): number {
  const top = entry.keys.findLastIndex((key, index) =>
    /state/i.test(key) && entry.keys[index + 1] === keys[0]
  );
  const own = entry.keys.slice(top + 1);
  if (entry.isCode === undefined || (top < 0 && !/state\.\w+$/.test(path))) return 0;
  if (own.some((key, index) => key !== keys[index])) return 0;
  const above = entry.keys.slice(0, top + 1);
  const isOfModule = module
    ? [...above, ...path.split(/[/.]/)].some((name) =>
      name.toLowerCase().includes(module.toLowerCase())
    )
    : content.includes("createStore") && !above.includes("modules");
  return own.length + 100 * Number(isOfModule);
}
