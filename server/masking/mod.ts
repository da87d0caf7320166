/** Masks the text that never passed through a page, and takes its placeholders back in an edit. */
import { EditorError, type FileMasking, type Workspace } from "../../editor/mod.ts";
import { MASK, scrub } from "../../protocol/secrets/text.ts";
import { fingerprintOf } from "../../protocol/secrets/values.ts";
import { EnvFiles } from "./env_files.ts";
import { hiderOf, isTelling, type Secret } from "./known.ts";
import { isUnmistakable, secretsIn } from "./literals.ts";

/** Stands for one secret of a file. The page's own placeholders stand for none in particular. */
const PLACEHOLDER = /<masked:[\da-f]{4,}>/g;
/** Any placeholder, even one that was copied badly. `<masked-input>` and `<Masked>` are tags. */
const STRAY =
  /<masked(>| (string|number|characters)\b[^<>\n]{0,20}>?)|<(masked|Masked|MASKED):\w*>?|<MASKED>/g;

/** An indented line belongs to the key above it, and a private key may have an empty line. */
const PARAGRAPH_END = /\n\r?\n(?!\s|[\w+/]{60})/;
const MAX_KEPT = 2000;
/** The keys of a reply that name a file, which the next call must be able to name too. */
const PATH_KEYS = /^(file|path|filepath|filenames|current_file_path)$/;

/** What one session has learnt of secrets, from env files, the files that it has read and its pages. */
export class Masking implements FileMasking {
  /** Each secret under its placeholder. */
  readonly #issued = new Map<string, string>();
  readonly #secrets = new Set<string>();
  readonly #fingerprints = new Set<unknown>();
  /** The digests of the paragraphs that need not be searched again. */
  readonly #searched = new Set<number>();
  /** The secrets that are words, each after its lead and a line break. */
  readonly #led = new Set<string>();
  readonly #envFiles: EnvFiles;
  readonly #envSecrets = new Set<string>();
  #hide?: (text: string) => string;
  #hideEnv = (text: string) => text;

  constructor(workspace: Workspace) {
    this.#envFiles = new EnvFiles(workspace);
  }

  /** Learns what the env files hold now. A page may still hold what they held before. */
  async learnEnv(): Promise<void> {
    const fresh = (await this.#envFiles.secrets()).filter((it) => !this.#envSecrets.has(it));
    if (!fresh.length) return;
    for (const secret of fresh) this.#envSecrets.add(secret);
    this.#searched.clear();
    // This placeholder stands for nothing, so no tool can copy the secret to a file or a page.
    this.#hideEnv = hiderOf([...this.#envSecrets].map((value) => ({ value })), () => `${MASK}>`);
  }

  /** Learns the secrets of a file that a reply may quote. */
  learn(path: string, text: string): void {
    // After an edit, only the paragraph that changed is new.
    for (const paragraph of /\.[ct]sv$/i.test(path) ? [text] : text.split(PARAGRAPH_END)) {
      const digest = fingerprintOf(path + paragraph);
      if (this.#searched.has(digest)) continue;
      keep(this.#searched, digest);
      for (const secret of secretsIn(path, paragraph, this.#fingerprints)) this.#add(secret);
      // A line that holds a secret of an env file too must stay open to edits.
      for (const value of this.#envSecrets) if (paragraph.includes(value)) this.#add({ value });
    }
  }

  /** Notes the secrets that a page holds. */
  learnFingerprints(fingerprints: unknown): void {
    if (!Array.isArray(fingerprints)) return;
    for (const each of fingerprints.slice(0, MAX_KEPT)) {
      if (typeof each !== "number" || this.#fingerprints.has(each)) continue;
      keep(this.#fingerprints, each);
      this.#searched.clear();
    }
  }

  /** A text with a placeholder for each secret. */
  mask(text: string): string {
    const hide = (secret: string) => this.#placeholderOf(secret);
    this.#hide ??= hiderOf(this.#known(), hide);
    return scrub(this.#hideEnv(this.#hide(text)), (value, standing) => {
      const isSecret = this.#secrets.has(value) || isUnmistakable(value, standing);
      return isSecret && !value.includes(MASK) ? hide(value) : value;
    });
  }

  /** The secrets of files that are masked wherever they stand. */
  get secrets(): string[] {
    return [...this.#envSecrets, ...this.#secrets.values().filter(isTelling)];
  }

  /** As {@linkcode mask}, for each text in a JSON text. */
  maskJson(json: string): string {
    return JSON.stringify(JSON.parse(json), (key, value) => {
      return typeof value === "string" && !PATH_KEYS.test(key) ? this.mask(value) : value;
    });
  }

  /** A text with the secret in place of each placeholder that was given out. */
  unmask(text: string): string {
    return text.replace(PLACEHOLDER, (placeholder) => this.#issued.get(placeholder) ?? placeholder);
  }

  /** As {@linkcode unmask}, for a text that is to be written in place of `replaced`. */
  unmaskEdit(text: string, replaced: string, whole = () => replaced): string {
    const real = this.unmask(text);
    // An app may have such a text of its own, so long as it takes no secret's place.
    const stray = real.match(STRAY)?.find((it) =>
      real.split(it).length > replaced.split(it).length &&
      (!whole().includes(it) || this.#losesSecret(replaced, real))
    );
    if (stray === undefined) return real;
    throw new EditorError(
      `The new text holds ${stray}, which stands for no secret that is known here, so nothing ` +
        "was written. For a secret of a file, read its line again and copy the placeholder " +
        "exactly. For any other, write a made-up value or read it from a variable.",
    );
  }

  #add({ value, lead }: Secret): void {
    // A private key is quoted line by line.
    const parts = value.includes("PRIVATE KEY") ? value.match(/[\w+/=]{16,}/g) ?? [] : [value];
    for (const part of parts) {
      const isLed = lead && !isTelling(part);
      const [items, item] = isLed ? [this.#led, `${lead}\n${part}`] : [this.#secrets, part];
      if (items.has(item)) continue;
      this.#hide = undefined;
      // What has been forgotten must be found again.
      if (items.size === MAX_KEPT) this.#searched.clear();
      keep(items, item);
      this.#placeholderOf(part);
    }
  }

  #known(): Secret[] {
    const everywhere = [...this.#secrets].filter((it) => isTelling(it) || this.#envSecrets.has(it));
    const led = [...this.#led].map((it) => it.split("\n"));
    return [
      ...everywhere.map((value) => ({ value })),
      ...led.map(([lead, value]) => ({ value, lead })),
    ];
  }

  #losesSecret(before: string, after: string): boolean {
    return [...this.#issued.values()].some((it) => before.includes(it) && !after.includes(it)) ||
      scrub(before) !== before;
  }

  /** The same in every process, and too short to tell even a weak password by. */
  #placeholderOf(secret: string): string {
    let tag = (fingerprintOf(secret) >>> 16).toString(16).padStart(4, "0");
    for (let i = 0; (this.#issued.get(`${MASK}:${tag}>`) ?? secret) !== secret; i++) {
      tag += (fingerprintOf(secret + i) >>> 28).toString(16);
    }
    this.#issued.set(`${MASK}:${tag}>`, secret);
    return `${MASK}:${tag}>`;
  }
}

/** Adds to a set that forgets its oldest item when it is full. */
function keep<T>(items: Set<T>, item: T): void {
  items.delete(item);
  if (items.add(item).size > MAX_KEPT) items.delete(items.values().next().value!);
}
