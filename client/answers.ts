/** The table of what a page can be asked. It is loaded by the first question. */
import type { Method, Params, Result } from "../protocol/mod.ts";
import { setState } from "./actions/component.ts";
import { mock, mockNotes, restore } from "./actions/mock.ts";
import { callAction, patchStore } from "./actions/store.ts";
import { learnRemotes } from "./adapters/remotes.ts";
import { authors, explain, loadedFiles, messageKeys, rendered, shown } from "./queries/explain.ts";
import { edit } from "./queries/edit.ts";
import { find } from "./queries/find.ts";
import { graph } from "./queries/graph.ts";
import { highlight } from "./actions/highlight.ts";
import { inspect } from "./queries/inspect.ts";
import { act, aftermath, load, mounted, position } from "./actions/act.ts";
import { target } from "./actions/target.ts";
import { sightings } from "./diagnose/mod.ts";
import { screen } from "./queries/screen.ts";
import { navigate, reload } from "./actions/navigate.ts";
import { renders } from "./queries/renders.ts";
import { route } from "./queries/router.ts";
import { status } from "./queries/status.ts";
import { store, stores } from "./queries/stores.ts";
import { css, cssCheck, cssFiles, cssNames } from "./queries/styles.ts";
import { timeline } from "./queries/timeline.ts";
import { tree } from "./queries/tree.ts";
import { appReady } from "./queries/ready.ts";
import { surveySecrets } from "./values/survey.ts";
import { View } from "./values/view.ts";

type Handlers = {
  [M in Method]: (params: Params<M>, view: View) => Result<M> | Promise<Result<M>>;
};

const handlers: Handlers = {
  async status(params, view) {
    const result = await status(params, view);
    return { ...result, notes: [...mockNotes(view), ...result.notes] };
  },
  tree,
  find,
  inspect,
  stores,
  store,
  setState,
  patchStore,
  callAction,
  restore,
  route,
  navigate,
  reload,
  highlight,
  graph,
  explain,
  shown,
  loadedFiles,
  messageKeys,
  rendered,
  authors,
  timeline,
  renders,
  screen,
  sightings,
  target,
  act,
  aftermath,
  mounted,
  position,
  load,
  mock,
  edit,
  cssNames,
  css,
  cssCheck,
  cssFiles,
};

/** The methods that have an answer even when no app is mounted. */
const WITHOUT_APP: readonly string[] = [
  "status",
  "timeline",
  "edit",
  "reload",
  "restore",
  "sightings",
  "target",
  "act",
  "aftermath",
  "mounted",
  "position",
  "load",
  "mock",
] satisfies Method[];

/** Answers one request, or throws the reason. */
export async function answer(
  method: string,
  params: unknown,
  showSecrets: boolean,
): Promise<unknown> {
  if (!Object.hasOwn(handlers, method)) {
    throw new Error(
      "The page has an older vuesonde than the server. Update the plugin, and reload.",
    );
  }
  if (method === "status") await appReady().catch(() => {});
  else if (!WITHOUT_APP.includes(method)) await appReady();
  await learnRemotes();
  const view = new View(showSecrets);
  try {
    return view.reviewed(await handlers[method as Method](params as never, view));
  } catch (error) {
    if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
    throw new Error(`vuesonde failed in the page (${error.message}). Ask in another way.`);
  } finally {
    // The connection masks an error, and the page's address, by what is known then.
    if (!showSecrets) surveySecrets();
  }
}
