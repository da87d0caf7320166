/** Gives the present version of a file, without indexing or hashing an unchanged one again. */
import { statFile } from "./disk.ts";
import { Encoding, isWideUtf8 } from "./encoding.ts";
import { EditorError } from "../error.ts";
import { type FileMasking, MAX_LEARNT_BYTES } from "./masking.ts";
import { TextFile } from "./text_file.ts";
import type { Workspace } from "./workspace.ts";

/** A file as it was named, where it really is, and what it holds. */
export interface Loaded {
  path: string;
  real: string;
  file: TextFile;
}

/** Up to this size, two versions of a file may be in memory for a moment. */
const SMALL_BYTES = 16 * 1024 * 1024;

/**
 * Holds one file at a time, and frees its bytes the moment that it loads another: waiting for the
 * garbage collector would triple the memory that a large file takes. So a {@linkcode TextFile} is
 * good only until the next call here, and calls must not overlap.
 */
export class Loader {
  readonly #workspace: Workspace;
  readonly #masking: FileMasking;
  /** Encodings that were named, and whether the file could pass for UTF-8 at the time. */
  readonly #named = new Map<string, { encoding: Encoding; wasUtf8: boolean }>();
  /** Weak, so that an idle server holds no file. */
  #last: { real: string; file: WeakRef<TextFile>; modified?: number } | undefined;

  constructor(workspace: Workspace, masking: FileMasking) {
    this.#workspace = workspace;
    this.#masking = masking;
  }

  async load(path: string): Promise<Loaded> {
    const real = this.#workspace.resolve(path, "read");
    const known = this.#last?.real === real ? this.#last.file.deref() : undefined;
    // The time of the last change only tells whether comparing is worth it, and is never trusted.
    const modified = Number(statFile(real, path).mtime);
    const seemsSame = known && modified === this.#last?.modified;
    if (seemsSame && await this.#workspace.holds(path, known.bytes)) {
      return this.#learnt({ path, real, file: known });
    }
    const earlier = known && known.bytes.length <= SMALL_BYTES ? known : undefined;
    if (!earlier) this.free();
    const loaded = await this.loadApart(path, earlier);
    this.free();
    return this.#keep(loaded, modified);
  }

  /** Loads a file that stays good beside others. `earlier`, another version of it, saves work. */
  async loadApart(path: string, earlier?: TextFile): Promise<Loaded> {
    const real = this.#workspace.resolve(path, "read");
    const bytes = await this.#workspace.readBytes(path);
    const named = this.#named.get(real);
    // Someone has converted the file since its encoding was named.
    if (named && !named.wasUtf8 && isWideUtf8(bytes)) this.#named.delete(real);
    const file = await TextFile.of(path, bytes, this.#named.get(real)?.encoding, earlier);
    return this.#learnt({ path, real, file });
  }

  /** Loads a file in the encoding `label` from now on, or goes back to detecting it. */
  async loadAs(path: string, label: string | undefined): Promise<Loaded> {
    const real = this.#workspace.resolve(path, "read");
    if (label === undefined) {
      if (this.#named.delete(real)) this.free();
      return await this.load(path);
    }
    const encoding = new Encoding(label);
    this.free();
    const file = await TextFile.of(path, await this.#workspace.readBytes(path), encoding);
    const utf16 = encoding.width === 2 && file.encoding.width === 2;
    if (file.encoding.name !== encoding.name && !utf16) {
      throw new EditorError(
        `'${path}' starts with the byte order mark of ${file.encoding.name}, so it is not in ` +
          `${encoding.name}. Leave encoding out.`,
      );
    }
    this.#named.set(real, { encoding, wasUtf8: isWideUtf8(file.bytes) });
    return this.#keep({ path, real, file });
  }

  /** Frees the file that was loaded last. */
  free(): void {
    (this.#last?.file.deref()?.bytes.buffer as ArrayBuffer | undefined)?.transfer(0);
    this.#last = undefined;
  }

  #learnt(loaded: Loaded): Loaded {
    const { real, file } = loaded;
    if (file.bytes.length <= MAX_LEARNT_BYTES) this.#masking.learn(real, file.text());
    return loaded;
  }

  #keep(loaded: Loaded, modified?: number): Loaded {
    this.#last = { real: loaded.real, file: new WeakRef(loaded.file), modified };
    return loaded;
  }
}
