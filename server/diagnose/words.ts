/** Each kind of fault in words. A component's file can rule a fault out, but never finds one. */
import type { Workspace } from "../../editor/mod.ts";
import type * as protocol from "../../protocol/mod.ts";
import { camelize } from "../../protocol/names.ts";
import { winningRule } from "../css/mod.ts";
import type { Page } from "../mcp/page.ts";
import type { SourceFile } from "../source/source_file.ts";
import { namesInTemplate } from "./read_once.ts";
import { turnerText } from "../history/events.ts";

/** What a fault is worded with. */
export interface Context {
  /** The components' files, by the names that the page has for them. */
  files: Map<string, SourceFile>;
  page: Page;
  workspace: Workspace;
}

/** A fault in words. */
export interface Wording {
  seen: string;
  /** In place of the fault's own. */
  location?: string;
  evidence?: Evidence[];
  fix: string;
  /** It is an uncaught error, which a run tells by itself. */
  isError?: boolean;
}

type Evidence = string | false | undefined | protocol.PlacedEvent | {
  text: string;
  place?: protocol.Place;
};

type Words<K extends protocol.FaultKind> = (
  fault: protocol.Fault<K>,
  context: Context,
  all: protocol.Faults,
) => Wording | undefined | Promise<Wording | undefined>;

/** A component, as any tool takes it for `uid`. */
function who(component: protocol.Component | undefined): string {
  return component ? `${component.name}#${component.uid}` : "the app";
}

function fileOf(component: protocol.Component | undefined, { files }: Context) {
  return files.get(component?.file ?? "");
}

/** Why Vue does not track a change to each kind of holder, and what mends that. */
const UNTRACKED = {
  shallow: [
    "which is shallow: a write inside it is not tracked",
    "assign a new value, call triggerRef, or use ref",
  ],
  replaced: [
    "a reactive that was replaced: the render still tracks the old one",
    "change it in place with Object.assign, or use a ref",
  ],
  variable: ["a plain variable, which is not reactive", "make it a ref"],
  plain: [
    "which holds an object that is not reactive",
    "keep the object in a ref or reactive, and change it through that",
  ],
  prop: [
    "a prop whose object is not reactive",
    "have the parent pass a reactive object, or a new one at each change",
  ],
  default: [
    "the default value of a prop, which is not reactive",
    "assign a new value in place of changing it, or pass the prop",
  ],
};

const stale: Words<"stale"> = (fault, context, { overwrittenRefs = [] }) => {
  const { component, subject, place, what, attribute, shown, fresh, untracked } = fault;
  // That finding names the cause, and this one only its symptom.
  if (overwrittenRefs.some((ref) => ref.component?.uid === component?.uid)) return;
  const file = fileOf(component, context);
  const [suspects = []] = [place?.line, undefined].map((line) => {
    const names = file && namesInTemplate(file, line);
    return untracked.filter(({ name }) => names?.has(name)).slice(0, 2);
  }).filter((found) => found.length);
  const part = {
    "text": "text of",
    "attribute": `${attribute} of`,
    "v-if": "a v-if in or at",
    "v-show": "v-show of",
    "key": "the key or v-if branch of",
    "rows": "the number of rows in",
  }[what];
  const declared = (name: string) => {
    const node = file!.statements.flatMap((it) =>
      it.type === "VariableDeclaration" ? it.declarations : []
    )
      .find(({ id }) => id.type === "Identifier" && id.name === name);
    return node && { file: component!.file!, line: file!.lineAt(node.start!) };
  };
  return {
    seen: `${who(component)} is stale: ${part} ${
      subject || "its root"
    } is ${shown}, and would now be ${fresh}`,
    evidence: suspects.map(({ name, holder }) => (
      { text: `inferred: it reads ${name}, ${UNTRACKED[holder][0]}`, place: declared(name) }
    )),
    fix: suspects.length
      ? UNTRACKED[suspects[0].holder][1]
      : "keep what it reads in a ref or reactive; vue_explain follows the value",
  };
};

const copies: Words<"copies"> = ({ component, subject, how, before, now, ...fault }) => {
  const [name, source] = [`${who(component)}.${subject}`, fault.source.replace(/^this\./, "")];
  const once = `${source} once${before ? `, as ${before}` : ""}`;
  const idle = `it is now ${now}, and nothing was loaded again`;
  const passRef = "pass the ref itself, without .value, or a getter";
  const copy =
    `is a copy of ${source}, taken once: it is still ${before}, and its source is now ${now}`;
  const [seen, fix] = {
    "copy": [
      `${name} ${copy}`,
      "read the source where it is used, or through computed, toRefs or storeToRefs",
    ],
    "provided": [
      `provide("${subject}") in ${who(component)} ${copy}`,
      "provide the ref, or a computed",
    ],
    "expression": [`${name} was worked out from ${once}: that is now ${now}`, "make it a computed"],
    "composable": [
      `${name} is from a composable that was given ${once}: it is now ${now}`,
      passRef,
    ],
    "query argument": [`${subject} in ${who(component)} was given ${once}: ${idle}`, passRef],
    "query function": [
      `${subject} in ${who(component)} loads with ${source}, which is not in its key: ${idle}`,
      "add the ref to queryKey",
    ],
  }[how];
  const evidence = [
    fault.inferred && "inferred: the source was recognised by its name and its former value",
    fault.byPosition &&
    "Its v-for is keyed by position, so the component may have been reused for another row.",
  ];
  return { seen, evidence, fix };
};

const problems: Words<"problems"> = ({ about, subject, component, provider }, _, all) => {
  if (about === "loop" && (all.watcherLoops?.length || all.redirectLoops?.length)) return;
  const [seen, fix] = {
    "error": [
      `Uncaught ${subject}`,
      'start at that line; vue_timeline with kind="error" says what led to it',
    ],
    "readonly": [
      `Vue dropped a write: ${subject}`,
      "emit the new value to the prop's owner, or write what the computed reads",
    ],
    "watch source": [
      `A watcher in ${who(component)} was given a plain value, and will never run`,
      "watch a getter, as in () => props.id, or the ref without .value",
    ],
    "inject": [
      `inject("${subject}") gave undefined in ${who(component)}: no ancestor had provided it`,
      "call provide in an ancestor's setup, before any await; provide a ref to fill it later",
    ],
    "listeners": [
      `The listener for ${subject} on ${
        who(component)
      } is on no element: that has no single root, and declares no such event`,
      'declare and emit the event, or put v-bind="$attrs" on one element',
    ],
  }[about === "loop" ? "error" : about];
  const evidence = [provider && `${who(provider)} provides it now, which is too late`];
  return { seen, evidence, fix, isError: about === "error" || about === "loop" };
};

const OBSTACLE_FIXES = {
  "covered": "remove the cover when it is not in use, or give it pointer-events: none",
  "clipped": "teleport the popup out of that box, or let the box overflow",
  "off screen": "bring it into the viewport, or let its container scroll",
  "trapped": "teleport it to the body, or take that property off its ancestor",
  "pointer-events": "narrow or scope the rule, or restore the style when its overlay closes",
  "error overlay": "call vue_check_edit for the error and its line",
};

export const WORDS: { [K in protocol.FaultKind]: Words<K> } = {
  stale,
  copies,
  problems,

  watcherLoops: ({ turns, steps }) => ({
    seen: `${
      steps.some(({ kind }) => kind === "watch") ? "A watcher" : "An update"
    } keeps setting itself off: ${turns} turns of this loop`,
    evidence: steps,
    fix: "write only when the value really differs, or replace the copy with a writable computed",
  }),

  redirectLoops: ({ subject, steps }) => ({
    seen: `The navigation to ${subject} never arrives: it is redirected in a loop`,
    evidence: steps.map(({ at, guard, result }) =>
      `at ${at}, ${turnerText(guard)} gives ${result}`
    ),
    fix: "let the guard pass the address that it redirects to",
  }),

  watchers({ subject, why, write }) {
    const [seen, fix] = {
      "not deep": [
        `The watcher of ${subject} is not deep: it runs when that is replaced, and only its contents have changed`,
        "pass { deep: true }, or watch a getter of what changes",
      ],
      "replaced": [
        `A watcher was given the object that ${subject} held, and did not run when that was replaced`,
        "watch the ref without .value, or a getter",
      ],
      "after await": [
        `A watchEffect has not run since ${subject} changed: it reads that only after an await, where Vue no longer tracks`,
        "read it before the first await, or use watch",
      ],
    }[why];
    return { seen, evidence: [write], fix };
  },

  sideEffects: ({ by, subject }) => ({
    seen: `A ${by} ${subject ? `writes ${subject}` : "sends a request"} as it runs`,
    fix: "work on a copy, as toSorted does, or move the change to a watcher or a handler",
  }),

  races: ({ subject, late, lost }) => ({
    seen: `A late reply overwrote a newer value of ${subject}`,
    evidence: ["The late reply, and then what it overwrote:", late, lost],
    fix: "abort the earlier request, or ignore a reply that is not to the latest one",
  }),

  overtaken: ({ subject, change }) => ({
    seen:
      `${subject} was answered while a change to it was still on its way, and was not sent again`,
    evidence: [change],
    fix: "await the change before loading or navigating; look for a promise that is not returned",
  }),

  unhandledEvents({ subject, component, parent, tag, ...fault }, context) {
    const literals = fileOf(component, context)?.text.match(/(?<=["'`])[\w:-]+(?=["'`])/g);
    const unknown = fault.unknown.filter((name) => !literals?.map(camelize).includes(name));
    if (!(literals && unknown.length) && !fault.isOnlyEffect) return;
    const listeners = unknown.length ? unknown : fault.listeners;
    const text = `${who(parent)} listens for ${listeners.join(", ") || "nothing on it"}`;
    return {
      seen: `Nobody listens for "${subject}", which ${who(component)} emitted`,
      evidence: [parent && { text, place: tag }],
      fix: listeners.includes("update:modelValue")
        ? "v-model passes modelValue and waits for update:modelValue: use defineModel"
        : "listen for it in the parent, by the same name; an event does not bubble through components",
    };
  },

  doubledEvents({ subject, component, parent, tag, root, rootListeners }, context) {
    // Stopping an event does not keep it from the other listeners of the same element.
    const text = fileOf(component, context)?.text;
    if (rootListeners === 1 && (!text || /\.stop\b|stopPropagation/.test(text))) return;
    return {
      seen: `The listener for "${subject}" runs twice: ${who(component)} emits it without ` +
        `declaring it, so the listener also falls through to its root, ${root}`,
      evidence: [parent && { text: `the listener is in ${who(parent)}`, place: tag }],
      fix: `declare it, as in defineEmits(["${subject}"])`,
    };
  },

  unusedSlots({ subject, component, parent, place, outlets }, context) {
    // A comment between the tags makes a default slot too.
    const tag = fileOf(parent, context)?.elements.find(({ kind, line }) =>
      kind === "component" && line === place?.line
    );
    if (tag && !tag.children.length && !tag.runs.length) return;
    return {
      seen: `Nothing renders the slot "${subject}" that ${who(parent)} gives to ${who(component)}`,
      evidence: [outlets.length ? `its slots are ${outlets.join(", ")}` : "it has no <slot>"],
      fix: "use one of its slots by name, or add the <slot> to it",
    };
  },

  unresolved: ({ subject, component, imported }) => ({
    seen: `"${subject}" resolved to no component in ${
      who(component)
    }, and was rendered as an unknown element`,
    evidence: [
      imported && "It is imported, not registered, and a name finds only what is registered.",
    ],
    fix: imported
      ? "give :is the component itself, not its name"
      : "import or register it, and check its spelling",
  }),

  unmatchedRoutes: ({ subject, catchAll, addedLater, replacedBy, nearest }) => ({
    seen: catchAll
      ? `Only the catch-all ${catchAll} matched ${subject}`
      : `No route matches ${subject}`,
    evidence: [
      addedLater
        ? "A route for it was added after the navigation."
        : replacedBy
        ? `It was declared with the name ${replacedBy.name}, and a later route of that name has replaced it: ${replacedBy.path}`
        : nearest && `The nearest route is "${nearest}".`,
    ],
    fix:
      "correct the link, add the route before navigating, or give each its own name; vue_route lists them",
  }),

  models({ subject, component, value, options, child }, context) {
    // A component that compares loosely, or converts, finds its option all the same.
    if (/[^=!]==[^=]|\b(String|Number)\(/.test(fileOf(child, context)?.text ?? "")) return;
    return {
      seen: `The v-model of <${subject}> in ${
        who(component)
      } is ${value}, and matches no option because of its type`,
      evidence: [`the options are ${options}`],
      fix:
        'convert the value where it arrives, or bind the options in its type: :value="1" for value="1"',
    };
  },

  overwrittenRefs: ({ subject, component, holds, declared }) => ({
    seen: `ref="${subject}" has replaced ${who(component)}.${subject} with <${holds}>`,
    evidence: [{ text: "it was declared as state", place: declared }],
    fix: "give the template ref a name of its own",
  }),

  reused: ({ subject, component, by, before, now, loaded }) => ({
    seen: `${who(component)} was kept, not mounted anew, when its ${by} ${subject} went from ` +
      `${before} to ${now}, and it has loaded nothing since`,
    evidence: [loaded],
    fix: "watch it with { immediate: true } in place of loading once, or give the component a :key",
  }),

  movedRows: ({ subject, component, prop, value }) => ({
    seen: `${who(component)} was kept for another row: its prop ${prop} changed as the list ` +
      `moved, and its own ${subject} is still ${value}`,
    evidence: ["The v-for has no key, or the index for one."],
    fix: "key each row by its item's id",
  }),

  keepAlives: ({ subject, component, name, cached }) =>
    name === undefined
      ? {
        seen: `KeepAlive in ${who(component)} keeps everything, because its include is ""`,
        evidence: [`in its cache: ${cached.join(", ")}`],
        fix: "pass an array: an empty one keeps nothing",
      }
      : {
        seen: `KeepAlive in ${who(component)} does not keep a component: its include has ` +
          `"${subject}", and the component's name is "${name}"`,
        fix: "spell the name exactly, with no space after a comma, or set it with defineOptions",
      },

  shared({ subject, component, how, other, write }) {
    const name = `${who(component)}.${subject}`;
    const seen = {
      reset:
        `$reset left ${subject} as it was: state() gave back the same object, which had been changed`,
      default:
        `${name} began as the very object of ${other}, so a change to it has changed ${other} too`,
      rows: `${name} and ${other} are one object, so a change to one row shows in both`,
      instances: `${name} and ${other} are one object, so each has the other's changes`,
    }[how];
    const fix = "make the object anew each time, in a function or with structuredClone";
    return { seen, evidence: [write], fix };
  },

  leaks({ subject, what, detail, runs, effect }) {
    const left = { watch: "a watcher", addEventListener: `a listener for ${detail}` }[what];
    const ran = runs ? `, which has run ${runs === 1 ? "once" : `${runs} times`} since` : "";
    return {
      seen: `${subject} was unmounted, and left ${left ?? `a ${what} of ${detail} ms`}${ran}`,
      evidence: [effect],
      fix: what === "watch"
        ? "make it in setup before any await, or stop it in onUnmounted"
        : "remove or clear it in onUnmounted, with the very function or id that it was set up with",
    };
  },

  failures: ({ subject, reply }) => ({
    seen: `${subject} failed, and no state that could tell the user was written after it`,
    evidence: [{ ...reply, place: undefined }],
    fix: "check response.ok or catch the error, and put it on screen",
  }),

  transitions: ({ subject, component, why, culprit }) =>
    why === "out-in"
      ? {
        seen: `<Transition mode="out-in"> in ${who(component)} has been given ` +
          `${
            subject || "a view"
          }, and does not render it: it still waits for the last view to leave`,
        evidence: [culprit && `${culprit} has no single root element, so its leave never ended`],
        fix: "give every view under a Transition one root element, with no comment beside it",
      }
      : {
        seen: `The transition of ${subject} in ${who(component)} never ends: ` +
          (why === "endless"
            ? "its animation does not end"
            : "nothing animates, and its done() has not been called"),
        fix: "call done() in its hook, or give its classes an animation that ends",
      },

  async obstacles({ subject, handle, kind, obstacle, style }, { page, workspace }) {
    const rule = style && winningRule(page, workspace, style.selector, style.property);
    return {
      seen: kind === "error overlay"
        ? "The dev server's error overlay covers the page"
        : `${subject} ${handle} is ${obstacle}`,
      evidence: [await rule?.catch(() => undefined)],
      fix: OBSTACLE_FIXES[kind],
    };
  },

  async scopedMisses({ subject, component, element, className, passed, rule }, context) {
    // A class that the file uses itself is what the rule is for, even while that part is not rendered.
    const markup = fileOf(component, context)?.text.replace(/<style[^]*?<\/style>/g, "");
    if (!passed && markup?.split(/[^\w-]+/).includes(className) !== false) return;
    const { CssSources } = await import("../css/sources.ts");
    return {
      seen: `The scoped rule ${subject} of ${who(component)} is not applied to ${element}, ` +
        "which lacks that file's scope attribute",
      location: (await new CssSources(context.page, context.workspace).locate(rule)).place,
      evidence: [
        passed
          ? "The class was passed to a child, and only a child's single root gets the attribute."
          : "The element is inside a child component, or in v-html.",
      ],
      fix: "use :deep() under an element of this file, or give the child one root",
    };
  },

  mismatches: ({ subject, component, server, client }) => ({
    seen: `Hydration mismatch at ${subject || "an element"} in ${who(component)}`,
    evidence: [server && `the server rendered ${server}, and the client expected ${client}`],
    fix: "read what only the browser knows in onMounted, or render that part on the client alone",
  }),

  duplicateKeys: ({ subject, component }) => ({
    seen: subject
      ? `Two rows of a list in ${
        who(component)
      } have the same key, ${subject}, so Vue may keep the wrong one`
      : "Vue met two rows with the same key, in a list that no longer has them",
    fix: "key each row by something that only it has",
  }),
};
