import { type Rule, who } from "../rule.ts";

/** An object that was meant as a fresh value each time, and has been written. */
export const sharedObject: Rule = ({ shared }, lines) =>
  shared.map((from) => {
    const { component, subject, how, other, write } = from;
    const name = `${who(from)}.${subject}`;
    return {
      from,
      seen: {
        reset:
          `$reset left ${subject} as it was: state() gave back the same object, which had been changed`,
        default:
          `${name} began as the very object of ${other}, so a change to it has changed ${other} too`,
        rows: `${name} and ${other} are one object, so a change to one row shows in both`,
        instances: `${name} and ${other} are one object, so each has the other's changes`,
      }[how],
      at: component && lines.declaration(component, subject.split(/[.[]/)[0]),
      evidence: [write],
      fix: "make the object anew each time, in a function or with structuredClone",
    };
  });
