import { fold } from "../lines.ts";
import { type Rule, who } from "../rule.ts";

/** A KeepAlive whose `include` does not select what it seems to. */
export const keepAlive: Rule = ({ keepAlives }, lines) =>
  keepAlives.flatMap((from) => {
    const { include, cached, children, component, route = "" } = from;
    const at = lines.named(component, "KeepAlive");
    if (include.length === 1 && !include[0] && cached.length) {
      return {
        from,
        at,
        seen: `KeepAlive in ${who(from)} keeps everything, because its include is ""`,
        evidence: [`in its cache: ${cached.join(", ")}`],
        fix: "pass an array: an empty one keeps nothing",
      };
    }
    const meant = ([name, stem]: string[]) =>
      include.includes(name) ? undefined : include.find((each) =>
        each &&
        [name, stem, name === children[0][0] ? route : ""].map(fold).includes(fold(each.trim()))
      );
    const child = children.find(meant);
    if (!child) return [];
    return {
      from,
      at,
      seen: `KeepAlive in ${who(from)} does not keep ${child[1] || child[0]}: its include has ` +
        `"${meant(child)}", and the component's name is "${child[0]}"`,
      fix: "spell the name exactly, with no space after a comma, or set it with defineOptions",
    };
  });
