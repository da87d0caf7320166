/** Which Module Federation remote a component comes from. */
import { bundleWith, isFederated } from "./federation.ts";
import type { ComponentType, Instance } from "./types.ts";

/** A remote's name, or `""` for the host, by definition and by the functions in one. */
export const origins = new WeakMap<object, string>();
const searched = new WeakSet<ComponentType>();

/** `createApp` and a hot update copy a definition, but its functions stay the same. */
export function codeOf(type: ComponentType): object[] {
  return [type, type.setup, type.render].filter((each) => typeof each === "function");
}

/** The remote that exposes a definition, or whose loaded code holds it. */
export function remoteOfType(type: ComponentType): string | undefined {
  if (!isFederated()) return undefined;
  const code = codeOf(type);
  const known = origins.get(type) ?? (code[0] && origins.get(code[0]));
  if (known !== undefined || !code.length || searched.has(type)) return known;
  searched.add(type);
  const found = bundleWith(code.map(String));
  if (found !== undefined) origins.set(type, found);
  return found;
}

/** The remote of an instance: by its definition, or else by the template that uses it. */
export function remoteOf({ type, vnode, parent }: Instance): string | undefined {
  if (!isFederated()) return undefined;
  let remote = remoteOfType(type);
  const author = vnode?.ctx ?? parent;
  if (remote === undefined && author && (remote = remoteOf(author))) origins.set(type, remote);
  return remote || undefined;
}
