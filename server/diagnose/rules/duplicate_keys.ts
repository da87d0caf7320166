import { type Rule, who } from "../rule.ts";

/** Rows with one key, which Vue cannot tell apart. */
export const duplicateKeys: Rule = ({ problems }, lines) =>
  problems.filter(({ subject }) => subject.startsWith("Duplicate keys")).map((from) => ({
    from,
    seen: `Two rows of a list in ${who(from)} have the same key, so Vue may keep the wrong one`,
    at: lines.tag(
      from.component,
      ({ attributes }) => attributes.some(({ directive }) => directive === "for"),
    ),
    fix: "key each row by something that only it has",
  }));
