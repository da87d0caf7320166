import type { AppSummary, PageStatus } from "../../protocol/mod.ts";
import { describe } from "../source/components.ts";
import { elementLabel, isElement } from "../dom/elements.ts";
import { adapterFaults, allRoots, librariesOf } from "../adapters/mod.ts";
import { remotes } from "../source/remotes.ts";
import type { View } from "../facts/view.ts";
import { fileOf } from "../vue/component.ts";
import { countCopies } from "../adapters/copies.ts";
import { remoteOf } from "../vue/origin.ts";
import { storesOf } from "../adapters/pinia.ts";
import { findRoots, onDevRuntime, type Root } from "../vue/roots.ts";
import { routerOf } from "../vue/router.ts";
import { descendants } from "../vue/tree.ts";
import { someNames } from "./contents.ts";
import { selfCheck } from "./self_check.ts";

/** Why a page has nothing to ask. */
export const NO_APP = "No Vue 3 app is mounted in this page: it may still be loading, have " +
  "failed to start (see vue_timeline), or use Vue 2. Call again once it has mounted.";

export function status(_: unknown, view: View): PageStatus {
  const roots = findRoots();
  const apps = roots.slice(0, 11).map((root) => summarize(root, view));
  const instances = descendants(roots.map(({ instance }) => instance));
  const byRemote = Map.groupBy(instances, remoteOf);
  const notes = Object.entries({
    [NO_APP]: !roots.length,
    "A production build has no file names and no names for <script setup> variables. Props, Options data, stores and routes can be read.":
      apps.some(({ build }) => build === "production"),
    "Vapor components never re-render, so vue_renders does not list them.": instances.some((
      { vapor },
    ) => vapor),
    "Cross-origin iframes cannot be read from here: each needs the client itself.": [
      ...document.getElementsByTagName("iframe"),
    ].some((frame) => !frame.contentDocument),
  });
  return {
    apps,
    remotes: remotes().map(({ name, entry, loaded, failed }) => ({
      name,
      entry: entry && view.text(entry, 120),
      loaded: someNames([...new Set(loaded)], 80),
      failed: failed.map(({ id, reason }) => ({ id, reason: view.text(reason, 2000) })),
      components: byRemote.get(name)?.length ?? 0,
      development: Boolean(byRemote.get(name)?.some(({ type }) => fileOf(type))),
    })),
    copies: countCopies(roots),
    notes: [
      ...notes.flatMap(([note, applies]) => applies ? [note] : []),
      ...faultNotes(view),
      ...selfCheck(),
    ],
  };
}

function faultNotes(view: View): string[] {
  allRoots();
  return [...adapterFaults].map(([name, error]) =>
    `${name} has a shape that vuesonde does not know (${view.text(String(error), 120)}), so its ` +
    "state is not listed or named."
  );
}

function summarize({ instance, app, container }: Root, view: View): AppSummary {
  const stores = app && storesOf(app);
  const router = app && routerOf(app);
  return {
    root: describe(instance),
    container: containerLabel(container),
    vue: app?.version,
    build: onDevRuntime(instance) ? "development" : "production",
    components: descendants([instance]).length,
    stores: stores && someNames(stores.map(({ $id }) => $id), 300),
    libraries: app ? librariesOf(app) : [],
    route: router && view.text(router.currentRoute.value.fullPath, 120),
  };
}

function containerLabel(container?: Node): string {
  if (!container) return "a detached or closed container";
  if (!("nodeType" in container)) return "the container of a custom renderer";
  const { host } = container as ShadowRoot;
  const label = isElement(container)
    ? elementLabel(container)
    : `the shadow root of ${elementLabel(host)}`;
  return container.ownerDocument === document ? label : `${label} (iframe)`;
}
