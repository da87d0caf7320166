/** `aria-label` and `ariaLabel` are one name to Vue. */
export function camelize(name: string): string {
  return name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
}
