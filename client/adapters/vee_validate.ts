/** vee-validate 4.11 and later: `useForm` and `<Form>`, and a `useField` that has no form. */
import { peek, tryPeek } from "../guard/peek.ts";
import { isObject, storedValue, toRaw } from "../vue/reactivity.ts";
import { descendants } from "../vue/tree.ts";
import type { Bag, Computed, Instance, Ref } from "../vue/types.ts";
import { entryFor, type Field, type Form, provided } from "./form.ts";

const FORM = "vee-validate-form";
const FIELD = "vee-validate-field-instance";

interface FormContext {
  values: Bag;
  schema: unknown;
  meta: Computed;
  errors: Computed;
  errorBag: Computed;
  getAllPathStates(): { path: unknown; valid: boolean; errors: Ref }[];
}

interface FieldContext {
  name: unknown;
  value: Ref;
  errors: Ref;
  meta: { valid: boolean };
}

/** A field's rule in a form's schema, which is a record of rules, or one object that validates all. */
function rulesIn(schema: unknown, name: string): unknown[] {
  if (!isObject(schema)) return [];
  const whole = "__type" in schema || typeof schema.validate === "function";
  return whole ? ["the form's schema"] : [entryFor(schema, name) ?? []].flat();
}

/** The rules of each `<Field>`. Those given to `useField` stay in its closure. */
function rulesOfTags(instances: Instance[]): Map<unknown, unknown[]> {
  return new Map(instances.flatMap((instance) => {
    const field = provided<FieldContext>(instance, FIELD);
    const { rules } = toRaw(instance.props);
    return field && rules ? [[tryPeek(field.name), [rules].flat()]] : [];
  }));
}

export function veeForm(instance: Instance): Form | undefined {
  const form = provided<FormContext>(instance, FORM);
  if (!form) return loneField(instance);
  const tagged = rulesOfTags(descendants([instance]));
  // Only this has the errors of fields that are not mounted, and only if the app has read it.
  const errors = (tryPeek(form.errorBag) ?? {}) as Record<string, string[] | undefined>;
  const field = (name: string) => ({
    name,
    value: () => entryFor(form.values, name),
    error: errors[name]?.[0],
    rules: form.schema ? rulesIn(tryPeek(form.schema), name) : tagged.get(name) ?? [],
  });
  const fields = toRaw(form.getAllPathStates()).map(toRaw).map((state): Field => ({
    ...field(String(tryPeek(state.path))),
    error: (tryPeek(state.errors) as string[] | undefined)?.[0],
    valid: state.valid,
    mounted: true,
    sources: [state.errors],
    flags: state,
  }));
  const named = new Set(fields.map(({ name }) => name));
  for (const name of Object.keys(errors).filter((name) => !named.has(name))) {
    fields.push({ ...field(name), mounted: false, sources: [] });
  }
  return { instance, fields, validity: [form.meta, form.errors, form.errorBag] };
}

function loneField(instance: Instance): Form | undefined {
  const context = provided<FieldContext>(instance, FIELD);
  // Within a form, a field's `meta` is the form's record of it, which has a path.
  if (!context || "path" in toRaw(context.meta)) return undefined;
  const name = String(tryPeek(context.name));
  const field: Field = {
    name,
    value: () => peek(context.value),
    error: (storedValue(context.errors) as string[])[0],
    valid: tryPeek(toRaw(context.meta).valid) as boolean,
    rules: rulesOfTags([instance]).get(name) ?? [],
    mounted: true,
    sources: [context.errors],
    flags: toRaw(context.meta),
  };
  return { instance, fields: [field], validity: [] };
}
