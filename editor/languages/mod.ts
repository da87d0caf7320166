/** Which parser reads which file. Each is loaded when its first file comes. */
import type { Language } from "./language.ts";

/** A kind of file that can be parsed. */
export interface FileKind {
  /** As in "Python syntax error". */
  title: string;
  /** Which of the two groups of settings applies. */
  family: "python" | "js";
  suffix: RegExp;
  load(): Promise<Language>;
}

const KINDS: FileKind[] = [
  { title: "Python", family: "python", suffix: /\.py[iw]?$/, load: () => import("./python.ts") },
  {
    title: "JavaScript",
    family: "js",
    suffix: /\.([mc]?js|jsx)$/,
    load: () => import("./script.ts"),
  },
  {
    title: "TypeScript",
    family: "js",
    suffix: /\.([mc]?ts|tsx)$/,
    load: () => import("./script.ts"),
  },
  { title: "Vue", family: "js", suffix: /\.vue$/, load: () => import("./vue.ts") },
  { title: "JSON", family: "js", suffix: /\.jsonc?$/, load: () => import("./json.ts") },
];

/** The kind of the first of `paths` that has one, and that path as its parser wants it. */
export function kindOf(...paths: string[]): { kind: FileKind; name: string } | undefined {
  for (const path of paths) {
    const name = path.replaceAll("\\", "/").toLowerCase();
    const kind = KINDS.find(({ suffix }) => suffix.test(name));
    if (kind) return { kind, name };
  }
  return undefined;
}
