import type { HotUpdate } from "../../protocol/mod.ts";
import { framed } from "../connection/tab.ts";
import { Mask } from "../values/mask.ts";
import { fileOf } from "../vue/component.ts";
import { onHook } from "../patches/devtools_hook.ts";
import { lastWorkedAt } from "../vue/renders.ts";
import { hotUpdates, stamp } from "./log.ts";
import { problemsSince, recordError } from "./problems.ts";

const KEY = "vuesonde:problems";
const MAX_UPDATES = 30;

/** How far this page has got with each of the latest builds. */
export const updates: Map<string, HotUpdate> = new Map();

/** When a component of each file last mounted, and last re-rendered. */
export const mountedAt: Map<unknown, number> = new Map();
export const renderedAt: Map<unknown, number> = new Map();

/** The problems of the page that this one replaced, already masked. */
export const inherited: [kind: "warning" | "error", text: string, file?: string][] = [];

/** Listens to the script that a plugin puts beside the bundler's own. */
export function followUpdates(): void {
  const on = <T>(type: string, listener: (detail: T) => void) =>
    addEventListener(type, (event) => listener((event as CustomEvent<T>).detail));
  on("vuesonde:error", recordError);
  on<HotUpdate>("vuesonde:hot", ({ files, ...update }) => {
    const { version, busy, skipped, failed } = update;
    if (files && !busy && !skipped && updates.get(version)?.busy !== false) {
      const text = `${failed ? "failed to load" : "updated"} ${files.join(", ")}`;
      hotUpdates.add({ ...stamp("hmr"), text: (view) => view.text(text, 200) });
    }
    updates.set(version, update);
    if (updates.size > MAX_UPDATES) updates.delete([...updates.keys()][0]);
  });
  for (const [event, times] of [["added", mountedAt], ["updated", renderedAt]] as const) {
    onHook(`component:${event}`, (_app, _uid, _parent, { type }) => {
      times.set(fileOf(type), lastWorkedAt());
    });
  }
  if (framed) return;
  try {
    inherited.push(...JSON.parse(sessionStorage.getItem(KEY) ?? "[]"));
    sessionStorage.removeItem(KEY);
    addEventListener("pagehide", () => {
      const mask = new Mask(false);
      const last = problemsSince(0).slice(-20).map((it) => [it.kind, it.text(mask), it.file]);
      if (last.length) sessionStorage.setItem(KEY, JSON.stringify(last));
    });
  } catch {
    // Storage is blocked, so after a reload every problem will look new.
  }
}
