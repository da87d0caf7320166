/** For a caller that shows placeholders in place of a file's secrets, and gets them back in edits. */

/** Finds the secrets, and knows what each placeholder stands for. */
export interface FileMasking {
  /** Is given each file before a result quotes it, unless the file is large. */
  learn(path: string, text: string): void;
  /** A text to look for, as a file would hold it. */
  unmask(text: string): string;
  /**
   * A text to write in place of `replaced`. It throws if that would write a placeholder by mistake.
   * @param whole Gives the text of the file, if there is one.
   */
  unmaskEdit(text: string, replaced: string, whole?: () => string): string;
}

/** The size of the largest file that is learnt from. */
export const MAX_LEARNT_BYTES = 500_000;

export const NO_MASKING: FileMasking = {
  learn() {},
  unmask: (text) => text,
  unmaskEdit: (text) => text,
};
