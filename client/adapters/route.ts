import { routerOf } from "../vue/router.ts";
import type { StateAdapter } from "./adapter.ts";

export const routerAdapter: StateAdapter = {
  name: "vue-router",
  roots(app) {
    const holder = routerOf(app);
    if (!holder) return [];
    return [{ name: "$route", holder, kind: "route", keys: [], source: holder.currentRoute }];
  },
};
