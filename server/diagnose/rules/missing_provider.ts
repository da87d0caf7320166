import { type Rule, who } from "../rule.ts";

/** An `inject` that found nothing. */
export const missingProvider: Rule = ({ problems }, lines) =>
  problems.flatMap((from) => {
    const [, key] = /^injection "(.*)" not found/.exec(from.subject) ?? [];
    const { provider } = from;
    if (key === undefined) return [];
    return {
      from,
      seen: `inject("${key}") gave undefined in ${who(from)}: no ancestor had provided it`,
      evidence: [
        provider &&
        {
          text: `${who({ component: provider })} provides it now, which is too late`,
          place: lines.text(provider, /\bprovide\(/),
        },
      ],
      fix: "call provide in an ancestor's setup, before any await; provide a ref to fill it later",
    };
  });
