/** Ends the writes of killed processes as all or none. It never writes a file that was edited since. */
import { Buffer } from "node:buffer";
import { basename, join, resolve } from "node:path";
import * as disk from "./disk.ts";
import { reasonOf } from "../error.ts";
import { type Intent, replaceAll } from "./replace.ts";
import { Scratch } from "./scratch.ts";
import { hashOf } from "./text_file.ts";

/** One file of an interrupted write. */
interface Interrupted {
  path: string;
  /** How far the write had got with it. */
  stage: "pending" | "writing" | "written";
  old: Uint8Array;
  /** The new content, unless it was written. */
  fresh?: Uint8Array;
  /** What it holds, unless it is gone. */
  now?: Uint8Array;
  /** Whether it holds the change, or was edited from a version that did. */
  hasChange: boolean;
  /** Whether someone has changed it since the kill. */
  edited: boolean;
}

/**
 * Settles and clears all that was abandoned in the scratch `folders`, and says what that changed.
 * A journal is a file like any other, so each path in it must pass `authorise`.
 */
export async function recover(
  folders: readonly string[],
  authorise: (path: string) => string,
): Promise<string[]> {
  const news = [];
  for (using scratch of Scratch.abandoned(folders)) {
    try {
      const files = [];
      for (const [i, { path, hash }] of intentsOf(scratch).entries()) {
        const intent = { path: authorise(resolve(scratch.folder, path)), hash };
        files.push(await inspect(intent, (name) => scratch.path(`${i}.${name}`)));
      }
      news.push(...await settle(files, folders));
      news.push(...await saveUnknown(files, scratch.folder));
    } catch (error) {
      scratch.keep();
      news.push(`An interrupted write in '${scratch.folder}' is still open: ${reasonOf(error)}`);
    }
  }
  return news;
}

function intentsOf(scratch: Scratch): Intent[] {
  const recorded = scratch.recorded();
  return Array.isArray(recorded) ? recorded : [];
}

async function inspect(
  { path, hash }: Intent,
  pathOf: (name: string) => string,
): Promise<Interrupted> {
  const [old, pending, writing] = await Promise.all(
    ["old", "new", "writing"].map((name) => contentOf(pathOf(name))),
  );
  if (!old) throw new Error(`its copy of '${path}' is gone. Delete that folder.`);
  const now = await contentOf(path);
  const [isOld, isNew] = now ? [Buffer.compare(now, old) === 0, hashOf([now]) === hash] : [];
  const stage = pending ? "pending" : writing ? "writing" : "written";
  const isAsLeft = pending ? isOld : writing ? now && isMix(now, old, writing) : isNew;
  const hasChange = isNew || (!isOld && stage === "written");
  return { path, stage, old, fresh: pending ?? writing, now, hasChange, edited: !isAsLeft };
}

/** A link is not followed, since it could lead to a protected file. */
async function contentOf(path: string): Promise<Uint8Array | undefined> {
  return disk.infoOf(path)?.isFile ? await disk.read(path, path) : undefined;
}

/** Whether writing one of two contents over the other can have left `bytes`. */
function isMix(bytes: Uint8Array, one: Uint8Array, other: Uint8Array): boolean {
  return bytes.length >= Math.min(one.length, other.length) &&
    bytes.every((byte, i) => byte === one[i] || byte === other[i]);
}

/** Nobody was told that the write succeeded, so it is taken back, unless they have built on it. */
async function settle(files: Interrupted[], folders: readonly string[]): Promise<string[]> {
  const all = (stage: string) => files.every((file) => file.stage === stage);
  if (all("pending") || all("written")) return [];
  const edited = files.filter(({ edited }) => edited);
  const builtOn = edited.filter(({ hasChange }) => hasChange).map(({ path }) => `'${path}'`);
  const forward = builtOn.length > 0 && builtOn.length === edited.length;
  const rewrites = files.flatMap(({ path, old, fresh, now, edited }) => {
    const goal = forward ? fresh : old;
    if (edited || !now || !goal || Buffer.compare(now, goal) === 0) return [];
    return { path, name: path, expected: now, content: () => [goal] };
  });
  await replaceAll(rewrites, folders);
  const what = files.length === 1 ? `'${files[0].path}'` : `${files.length} files`;
  const but = forward || builtOn.length === 0
    ? ""
    : `, except in ${builtOn.join(", ")}, which someone has edited since`;
  if (rewrites.length === 0 && !but) return [];
  return [`An interrupted write to ${what} was ${forward ? "completed" : "taken back"}${but}.`];
}

/** A file that was edited while it may have been torn can lack something that only our copy has. */
async function saveUnknown(files: Interrupted[], folder: string): Promise<string[]> {
  const file = files.find(({ stage, edited, now }) => stage === "writing" && edited && now);
  if (!file) return [];
  const copy = join(folder, `saved-${Date.now()}-${basename(file.path).slice(-50)}`);
  await disk.stage(copy, 0o600, [file.old]);
  return [
    `'${file.path}' may have been half written when it was edited. Its content from before is ` +
    `in '${copy}'.`,
  ];
}
