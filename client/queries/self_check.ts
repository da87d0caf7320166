/** What the page keeps us from recording. */
import { mutesErrors, options } from "../dom/options.ts";
import { patches } from "../patches/wrap.ts";

/** The patches that a page has unless `network` is false. */
const OF_NETWORK = ["fetch", "XMLHttpRequest", "WebSocket", "getItem"];

/** One note for each patch that does not stand as we left it. None, when all is well. */
export function selfCheck(): string[] {
  const covered = patches.filter(({ owner, name, wrapper }) => {
    const own = Object.getOwnPropertyDescriptor(owner, name);
    return (own?.get ?? own?.value) !== wrapper;
  });
  const names = [...new Set(covered.map(({ name }) => name))].join(", ");
  const losses = [...new Set(covered.map(({ records }) => records))].join(", ");
  const missing = OF_NETWORK.filter((name) => !patches.some((patch) => patch.name === name));
  return Object.entries({
    "The network option is false, so requests, sockets and storage are not recorded.": !options
      .network,
    [`${missing.join(", ")} could not be wrapped, and so cannot be recorded.`]: options.network &&
      missing.length,
    [`Other code has wrapped or replaced ${names}. Calls that it does not pass on are missing from the record of ${losses}.`]:
      covered.length,
    "Add crossorigin to vuesonde's script tag. Without it, the browser hides an uncaught error of fetch or JSON.parse from the page's handlers, and from us.":
      mutesErrors,
    "Object.prototype is frozen. Refs and watchers made before the first component may go unrecorded, and a production build's <script setup> values cannot be read.":
      !Object.isExtensible(Object.prototype),
  }).flatMap(([note, applies]) => applies ? [note] : []);
}
