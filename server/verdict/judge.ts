import type { Place, Result, Save, Symptom } from "../../protocol/mod.ts";
import type { PageFiles } from "../source/files.ts";

const MAX_LISTED = 5;
const MAX_REMEMBERED = 200;
const RELOAD = 'call vue_navigate with to="." and reload=true';

/** A warning or an error, with its `file:line`. */
export interface Finding {
  message: string;
  location?: string;
  /** It occurred before the save too, so the edit may not be its cause. */
  also_before?: true;
}

/** The page's outcome of one save. */
export interface Verdict {
  outcome: "updated" | "reloaded" | "compile_error" | "runtime_error" | "not_loaded" | "timeout";
  error?: Finding;
  /** How many more errors there were. */
  more_errors?: number;
  new_warnings?: Finding[];
  gone_warnings?: string[];
  note?: string;
}

/** Words the end of a save, and the problems that the page has had since, as a verdict. */
export function judge(
  { stage, error, at }: Save,
  { symptoms = [], mounted, stuck }: Result<"edit">,
  tab: string,
  files: PageFiles,
): Verdict {
  const finding = (message: string, place?: Partial<Place>): Finding => ({
    message,
    location: place?.file && files.location(place.file, place.line),
  });
  if (error) return { outcome: "compile_error", error: finding(error.message, error) };
  if (stage === "unused") {
    return {
      outcome: "not_loaded",
      note: "It is no part of what the dev server has built so far.",
    };
  }
  if (stage === "skipped") {
    return { outcome: "not_loaded", note: "This tab has not loaded it. Go to where it is used." };
  }

  const news = symptoms.filter((each) => each.kind === "warning" && isNews(each, tab, at));
  const fresh = news.filter(({ after }) => after).map(({ text, place }) => finding(text, place));
  const gone = news.filter(({ after }) => !after).map(({ text }) => text);
  const remarks = {
    ...fresh.length && { new_warnings: listed(fresh, (message) => ({ message })) },
    ...gone.length && { gone_warnings: listed(gone, String) },
    note: stuck &&
      `${stuck} threw before this save and has not rendered since. Vue cannot always recover ` +
        `from that, even when the code is right: ${RELOAD}, then vue_check_edit.`,
  };
  const [first, ...others] = symptoms.filter(({ kind, after }) => kind === "error" && after)
    .sort((a, b) => Number(a.before) - Number(b.before));
  if (first) {
    const error = { ...finding(first.text, first.place), also_before: first.before || undefined };
    return {
      outcome: "runtime_error",
      error,
      more_errors: others.length || undefined,
      ...remarks,
    };
  }
  if (stage === "failed") {
    const message = `A module failed to load, so the page still runs the old code: ${RELOAD}.`;
    return { outcome: "runtime_error", error: { message }, ...remarks };
  }
  if (!mounted) remarks.note = "No Vue app is mounted in the page.";
  return { outcome: stage === "loaded" ? "reloaded" : "updated", ...remarks };
}

function listed<T>(items: T[], rest: (text: string) => T): T[] {
  const more = items.length - MAX_LISTED;
  if (more <= 0) return items;
  return [...items.slice(0, MAX_LISTED), rest(`… ${more} more: see vue_timeline`)];
}

/** The save at which each warning last came or went. The page's log only knows that it occurred. */
const turns = new Map<string, { at: number; present: boolean }>();

/** Whether a warning came, or went, with this save. */
function isNews({ text, before, after }: Symptom, tab: string, at: number): boolean {
  const key = `${tab} ${text}`;
  const last = turns.get(key);
  if (after === (last?.present ?? before)) return last?.at === at;
  turns.set(key, { at, present: after });
  if (turns.size > MAX_REMEMBERED) turns.delete(turns.keys().next().value!);
  return true;
}
