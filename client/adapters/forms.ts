/** Forms, whichever library validates them. A field is `$forms.SignUp.email`, after the component that has the form. */
import { readPath } from "../../protocol/paths.ts";
import { allMounts } from "../record/mounts.ts";
import { ownerOf } from "../source/components.ts";
import { currentRoots, forOneTask } from "../values/memo.ts";
import { fileOf, isLibrary, nameOf } from "../vue/component.ts";
import { isObject, toRaw } from "../vue/reactivity.ts";
import { descendants } from "../vue/tree.ts";
import type { App, Instance } from "../vue/types.ts";
import type { Origin, Root, StateAdapter } from "./adapter.ts";
import type { Field, Form } from "./form.ts";
import { kitForm } from "./kit_forms.ts";
import { byName } from "./queries.ts";
import { veeForm } from "./vee_validate.ts";

/** How many of a form's invalid fields a trail names. */
const MAX_INVALID = 4;
const VALIDITY = /^(valid|isValid)$/;

function authorOf(instance: Instance): Instance {
  return isLibrary(instance) ? ownerOf(instance) ?? instance : instance;
}

const knownProviders = new WeakMap<App, [mountCount: number, WeakRef<Instance>[]]>();

/**
 * A form and its fields are found by what they provide, which most components do not. The walk over
 * all of them is made again only when one has mounted.
 */
function providersOf(app: App): Instance[] {
  const [count, known = []] = knownProviders.get(app) ?? [];
  if (count && count === allMounts.count) {
    return known.flatMap((ref) => ref.deref() ?? []).filter(({ isUnmounted }) => !isUnmounted);
  }
  const roots = currentRoots().filter((root) => root.app === app).map(({ instance }) => instance);
  const providers = descendants(roots).filter(({ provides, parent }) =>
    provides !== parent?.provides
  );
  knownProviders.set(app, [allMounts.count, providers.map((each) => new WeakRef(each))]);
  return providers;
}

const formsOf = forOneTask((app: App) => {
  const providers = providersOf(app);
  const forms = providers.flatMap((instance) => veeForm(instance) ?? kitForm(instance) ?? []);
  return byName(forms, ({ instance }) => nameOf(authorOf(instance)));
});

/** The rule that gave a field's error, or all of them where the message does not tell. */
function failedRules({ rules, error }: Field): unknown[] {
  const gives = (rule: unknown) =>
    isObject(rule) ? rule.message === error : String(rule).includes(error!);
  const failed = error ? rules.filter(gives) : [];
  return failed.length ? failed : rules;
}

function ruleText(rule: unknown): string {
  if (typeof rule === "function") {
    return `${rule.name || "a function"}()`.replace("function()", "function");
  }
  if (!isObject(rule)) return String(rule);
  return Object.entries(toRaw(rule)).filter(([key]) => !/^(message|trigger|key)$/.test(key))
    .map(([key, value]) => value === true || typeof value === "function" ? key : `${key}: ${value}`)
    .join(", ");
}

function summary(field: Field): Record<string, unknown> {
  const { value, error, valid, mounted } = field;
  const rule = failedRules(field).map(ruleText).join("; ");
  return {
    value: value(),
    ...error ? { error } : valid === false ? { valid } : {},
    ...rule && { rule },
    ...!mounted && { onScreen: false },
  };
}

function fieldOrigin(name: string, form: Form, field: Field): Origin {
  const [rule, other] = failedRules(field);
  const [keys] = readPath(field.name);
  const file = fileOf(authorOf(form.instance).type);
  const { value, ...details } = summary(field);
  return {
    kind: "field",
    path: ["$forms", name, field.name, "value"],
    value,
    wording: field.error,
    details,
    code: typeof rule === "function" && !other ? rule as Origin["code"] : undefined,
    written: { kind: "rule", keys: keys.map(String), text: field.error, file },
  };
}

/** The fields that a read tells of. What a whole form keeps stands for one field, or for its invalid ones. */
function fieldsRead({ fields, validity }: Form, target: object, key: unknown): Field[] {
  if (!validity.includes(target)) {
    return fields.filter(({ sources, flags }) =>
      sources.includes(target) || (flags === target && VALIDITY.test(String(key)))
    );
  }
  const invalid = fields.filter(({ error, valid }) => error || valid === false);
  return key === undefined || key === "valid"
    ? invalid
    : invalid.filter(({ name }) => name === key);
}

export const formsAdapter: StateAdapter = {
  name: "Forms",
  *roots(app): Iterable<Root> {
    for (const [name, { fields }] of formsOf(app)) {
      for (const field of fields) {
        for (const source of field.sources) {
          yield {
            name: "$forms",
            holder: app,
            kind: "field",
            keys: [name, field.name, "error"],
            source,
          };
        }
      }
    }
  },
  stores(app) {
    const forms = [...formsOf(app)];
    const contents = () => ({
      forms: forms.map(([name, { fields }]) => ({
        name,
        kind: "state" as const,
        source: undefined,
        read: () =>
          Object.fromEntries(
            fields.toSorted((a, b) => Number(!a.error) - Number(!b.error))
              .map((field) => [field.name, summary(field)]),
          ),
      })),
    });
    return forms.length ? [{ name: "$forms", holder: app, contents }] : [];
  },
  origin(target, key, app) {
    const [first, ...others] = [...formsOf(app)].flatMap(([name, form]) =>
      fieldsRead(form, target, key).slice(0, MAX_INVALID).map((field) =>
        fieldOrigin(name, form, field)
      )
    );
    return first && { ...first, others };
  },
  originOfText(text, app) {
    const [only, other] = [...formsOf(app)].flatMap(([name, form]) =>
      form.fields.filter(({ error }) => error === text).map((field) =>
        fieldOrigin(name, form, field)
      )
    );
    return other ? undefined : only;
  },
  originAt([root, name, fieldName], app) {
    const form = root === "$forms" ? formsOf(app).get(name) : undefined;
    const field = form?.fields.find((each) => each.name === fieldName);
    return field && fieldOrigin(name, form!, field);
  },
};
