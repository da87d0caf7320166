/** State that Vue does not follow, or follows in a loop. */
import { namesInTemplate } from "../read_once.ts";
import { fileOf, who, type Words, type WordsByKind } from "./wording.ts";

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

export const REACTIVITY = {
  stale,
  copies,

  watcherLoops: ({ turns, steps }) => ({
    seen: `${
      steps.some(({ kind }) => kind === "watch") ? "A watcher" : "An update"
    } keeps setting itself off: ${turns} turns of this loop`,
    evidence: steps,
    fix: "write only when the value really differs, or replace the copy with a writable computed",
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
} satisfies Partial<WordsByKind>;
