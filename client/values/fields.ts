/** The fields that take a secret, and what is typed into them. */
import { isSecretKey } from "../../protocol/secrets/names.ts";

const MAX_TYPED = 50;
/** Beyond so many filled fields, a page is a grid, and only the type of the others is looked at. */
const MAX_JUDGED = 200;

/** A field that shows its password is of type `text`, and may have nothing else to tell it by. */
const passwordFields = new WeakSet<Element>();

/** What was typed into secret fields, each as far as it got. */
export const typedSecrets: Set<string> = new Set();

/** What the field that was typed into last holds, and what it held a keystroke earlier. */
let typing: string[] = [];

/** Whether an element holds a secret as its value. A custom element's properties may be anything. */
export function isSecretField(element: Element): boolean {
  const { type, value, localName } = element as HTMLInputElement;
  if (type === "password") passwordFields.add(element);
  if (typeof value !== "string") return false;
  if (passwordFields.has(element)) return true;
  if (!/^(input|textarea)$|-/.test(localName)) return false;
  if (!/^(text|textarea|tel|number|hidden|undefined)$/.test(type)) return false;
  const autocomplete = element.getAttribute("autocomplete") ?? "";
  if (/-password|one-time-code|cc-(number|csc|exp$)/.test(autocomplete)) return true;
  // A field is judged before it is full, so as if it held a long number.
  return namesOf(element as HTMLInputElement).some((text) => {
    const name = text?.replace(/\(.*/, "").trim().slice(0, 80);
    return isSecretKey(name, "12345678") || isSecretKey(name, value);
  });
}

function namesOf(field: HTMLInputElement): (string | null | undefined)[] {
  const scope = field.getRootNode() as Document;
  const labels = [
    ...field.labels ?? [],
    ...field.getAttribute("aria-labelledby")?.split(" ").map((id) => scope.getElementById?.(id)) ??
      [],
  ];
  // A kit's label may be tied to nothing, and only stand beside its field.
  let around = field.parentElement;
  for (let steps = 0; around && !labels.length && steps < 6; steps++) {
    if (around.getElementsByTagName("input")[1]) break;
    labels.push(...around.getElementsByTagName("label"));
    around = around.parentElement;
  }
  return [
    ...["name", "id", "aria-label", "placeholder", "label"].map((name) => field.getAttribute(name)),
    ...labels.slice(0, 3).map((label) => label?.textContent),
  ];
}

/** What the secret fields of a document or a shadow root hold now, whoever filled them. */
export function secretsInFields(scope: ParentNode): string[] {
  return [...scope.querySelectorAll<HTMLInputElement>("input, textarea")]
    .filter(({ value, type }) => value && !/^(checkbox|radio)$/.test(type))
    .filter((field, index) => index < MAX_JUDGED ? isSecretField(field) : field.type === "password")
    .map(({ value }) => value);
}

/** Hears of each keystroke in a secret field before the app does, in same-origin iframes too. */
export function watchFields(window: Window): void {
  const values = new WeakMap<Element, string>();
  const targetOf = (event: Event) => event.composedPath()[0] as HTMLInputElement;
  window.addEventListener("input", (event) => {
    const field = targetOf(event);
    if (!isSecretField(field)) return;
    const [value, before = ""] = [field.value, values.get(field)];
    values.set(field, value);
    typing = [value, before].filter(Boolean).map(fold);
    if (value.startsWith(before)) typedSecrets.delete(before);
    if (value.length > 2 && !(typedSecrets.has(before) && before.startsWith(value))) {
      typedSecrets.add(value);
    }
    if (typedSecrets.size > MAX_TYPED) typedSecrets.delete([...typedSecrets][0]);
  }, true);
  // Either may be about to reveal a password.
  for (const type of ["pointerdown", "click"]) {
    window.addEventListener(type, (event) => {
      const scope = targetOf(event).getRootNode?.() as ParentNode | undefined;
      scope?.querySelectorAll("input[type=password]").forEach(isSecretField);
    }, true);
  }
  window.document.addEventListener("load", ({ target }) => {
    const inner = (target as HTMLIFrameElement).contentDocument?.defaultView;
    if (inner) watchFields(inner);
  }, true);
}

/** Whether a value is a secret as it is being typed, however short, unfinished or reformatted. */
export function isBeingTyped(value: string | number): boolean {
  if (!typing.length) return false;
  // This runs at every write, so the lengths are compared first.
  const text = String(value);
  return typing.some((it) =>
    text.length >= it.length && text.length <= 2 * it.length && fold(text) === it
  );
}

/** A text without the letter case, spaces and dashes that an app may give it. */
export function fold(text: string): string {
  return text.replace(/(?<=.)[ -]/g, "").toLowerCase();
}
