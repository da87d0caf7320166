/**
 * What a language provides. Its source always has LF endings, and it answers in offsets rather
 * than lines, because parsers disagree on what ends a line.
 */

/** A syntax error. */
export interface Fault {
  offset: number;
  message: string;
}

/** A function in the parse tree. */
export interface Definition {
  /** Its name, after those of the classes, objects and functions around it. */
  path: string[];
  /** Offsets of its first character, decorators and `export` included, and past its last. */
  start: number;
  end: number;
  /** The function that it lies directly in, if any. */
  parent?: string;
}

/** A parser, loaded and ready. `name` is the file's path, with `/` separators and in lower case. */
export interface Language {
  /** `original` is the file before the edit, which can show what dialect it is in. */
  faults(source: string, name: string, original: string): Fault[] | Promise<Fault[]>;
  /** @throws {SyntaxFault} if the source is too broken to tell. */
  functions?(source: string, name: string): Definition[] | Promise<Definition[]>;
}

/** A {@linkcode Fault} that stopped a search. */
export class SyntaxFault extends Error {
  override name = "SyntaxFault";
  readonly offset: number;

  constructor({ message, offset }: Fault) {
    super(message);
    this.offset = offset;
  }
}
