/** The table of what a page can be asked. It is loaded by the first question. */
import {
  MAX_MESSAGE_LENGTH,
  type Method,
  type PageReply,
  type PageRequest,
  type Params,
  type Result,
} from "../protocol/mod.ts";
import { setState } from "./actions/component.ts";
import { mock, mockNotes, restore } from "./actions/mock.ts";
import { masked, setting } from "./actions/saving.ts";
import { callAction, patchStore } from "./actions/store.ts";
import { knownPaths, routeFiles } from "./diff/routes.ts";
import { learnRemotes } from "./source/remotes.ts";
import { madeAt } from "./facts/explain/made_at.ts";
import { authors, explain, loadedFiles, messageKeys, rendered, shown } from "./queries/explain.ts";
import { edit } from "./queries/edit.ts";
import { find } from "./queries/find.ts";
import { graph } from "./queries/graph.ts";
import { highlight } from "./actions/highlight.ts";
import { inspect } from "./queries/inspect.ts";
import { go, load, mounted, position } from "./actions/address.ts";
import { aftermath } from "./actions/aftermath.ts";
import { aim, focus, selectText } from "./actions/aim.ts";
import { move } from "./actions/choices.ts";
import { evaluated } from "./actions/evaluated.ts";
import { control } from "./actions/fields.ts";
import { input } from "./actions/input.ts";
import { begin, end, unloading } from "./actions/step.ts";
import { exposed } from "./connection/exposed.ts";
import { elementOfHandle } from "./dom/handles.ts";
import { target } from "./actions/target.ts";
import { diagnose } from "./facts/diagnose/mod.ts";
import { componentFiles } from "./facts/diagnose/scope.ts";
import { box, tagPlace } from "./layout/measures.ts";
import { layout } from "./layout/mod.ts";
import * as looks from "./diff/look.ts";
import { rest, routerBase, visit } from "./diff/visit.ts";
import { screen } from "./queries/screen.ts";
import { navigate, reload } from "./actions/navigate.ts";
import { checkPicture, framePicture, picture, pictureText } from "./picture/mod.ts";
import { componentPlace, sourcePlaces, writtenIn } from "./queries/ran.ts";
import { renders } from "./queries/renders.ts";
import { route } from "./queries/router.ts";
import { status } from "./queries/status.ts";
import { store, stores } from "./queries/stores.ts";
import { css, cssCheck, cssFiles, cssNames, cssOfEach } from "./queries/styles.ts";
import { timeline } from "./queries/timeline.ts";
import { tree } from "./queries/tree.ts";
import { appReady } from "./queries/ready.ts";
import { View } from "./facts/view.ts";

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
  routeFiles,
  knownPaths,
  navigate,
  reload,
  highlight,
  graph,
  explain,
  shown,
  loadedFiles,
  messageKeys,
  rendered,
  madeAt,
  authors,
  timeline,
  renders,
  sourcePlaces,
  writtenIn,
  componentPlace,
  screen,
  componentFiles,
  diagnose,
  target,
  begin,
  unloading,
  end,
  input,
  aim,
  focus,
  selectText,
  control,
  move,
  evaluated,
  go,
  aftermath,
  mounted,
  position,
  load,
  mock,
  setting,
  masked,
  edit,
  pictureText,
  framePicture,
  checkPicture,
  picture,
  cssNames,
  css,
  cssOfEach,
  cssCheck,
  cssFiles,
  layout,
  box,
  tagPlace,
  routerBase,
  visit,
  rest,
  ...looks,
};

/** The methods that have an answer even when no app is mounted. */
const WITHOUT_APP: readonly string[] = [
  "status",
  "timeline",
  "sourcePlaces",
  "writtenIn",
  "edit",
  "pictureText",
  "framePicture",
  "checkPicture",
  "picture",
  "reload",
  "restore",
  "diagnose",
  "layout",
  "target",
  "begin",
  "unloading",
  "end",
  "input",
  "aim",
  "focus",
  "selectText",
  "control",
  "move",
  "evaluated",
  "go",
  "aftermath",
  "mounted",
  "position",
  "load",
  "mock",
  "setting",
  "masked",
  "routerBase",
  "rest",
  "look",
  "describe",
  "rectAt",
  "matching",
] satisfies Method[];

exposed.element = elementOfHandle;

/** Answers one request, or gives the reason why not. */
export async function answer({ id, method, params, showSecrets }: PageRequest): Promise<PageReply> {
  const view = new View(showSecrets);
  const outcome = await resultOf(method, params, view).then(
    (result) => ({ result }),
    (error) => ({ error: view.text(String(error?.message ?? error), 3000) }),
  );
  return { id, url: view.text(location.href, 200), ...outcome, fingerprints: view.fingerprints() };
}

async function resultOf(method: string, params: unknown, view: View): Promise<unknown> {
  if (!Object.hasOwn(handlers, method)) {
    throw new Error(
      "The page has an older vuesonde than the server. Update the plugin, and reload.",
    );
  }
  // A page whose app failed to start is worth a look too.
  if (method === "status" || method === "componentFiles") await appReady().catch(() => {});
  else if (!WITHOUT_APP.includes(method)) await appReady();
  await learnRemotes();
  try {
    const result = view.reviewed(await handlers[method as Method](params as never, view));
    // These go through no socket.
    if (method === "look" || method === "describe") return result;
    if (JSON.stringify(result).length < MAX_MESSAGE_LENGTH - 4000) return result;
    throw new Error("The answer is too large to send. Narrow the question.");
  } catch (error) {
    if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
    throw new Error(`vuesonde failed in the page (${error.message}). Ask in another way.`);
  }
}
