import { defineStore } from "pinia";

export type Plan = "free" | "team" | "enterprise";

export const useAuth = defineStore("auth", {
  state: () => ({
    user: { name: "Demo office", plan: "free" as Plan },
    refreshToken: "not-a-real-token",
  }),
  getters: {
    isPaid: (state) => state.user.plan !== "free",
  },
  actions: {
    choosePlan(plan: Plan) {
      this.user.plan = plan;
    },
  },
});
