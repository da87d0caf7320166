/** Routes and requests. */
import { turnerText } from "../../history/events.ts";
import { who, type WordsByKind } from "./wording.ts";

export const NAVIGATION = {
  redirectLoops: ({ subject, steps }) => ({
    seen: `The navigation to ${subject} never arrives: it is redirected in a loop`,
    evidence: steps.map(({ at, guard, result }) =>
      `at ${at}, ${turnerText(guard)} gives ${result}`
    ),
    fix: "let the guard pass the address that it redirects to",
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

  reused: ({ subject, component, by, before, now, loaded }) => ({
    seen: `${who(component)} was kept, not mounted anew, when its ${by} ${subject} went from ` +
      `${before} to ${now}, and it has loaded nothing since`,
    evidence: [loaded],
    fix: "watch it with { immediate: true } in place of loading once, or give the component a :key",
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

  failures: ({ subject, reply }) => ({
    seen: `${subject} failed, and no state that could tell the user was written after it`,
    evidence: [{ ...reply, place: undefined }],
    fix: "check response.ok or catch the error, and put it on screen",
  }),
} satisfies Partial<WordsByKind>;
