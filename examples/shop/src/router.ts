import { createRouter, createWebHistory } from "vue-router";
import { useAuth } from "./stores/auth.ts";
import Catalog from "./views/Catalog.vue";
import Checkout from "./views/Checkout.vue";
import Invoices from "./views/Invoices.vue";
import Plans from "./views/Plans.vue";

export const router = createRouter({
  history: createWebHistory(),
  routes: [
    { path: "/", name: "catalog", component: Catalog },
    { path: "/checkout", name: "checkout", component: Checkout },
    { path: "/orders", name: "orders", component: () => import("./views/Orders.vue") },
    { path: "/plans", name: "plans", component: Plans },
    { path: "/invoices", name: "invoices", component: Invoices, meta: { paid: true } },
  ],
});

router.beforeEach(function requirePaidPlan(to) {
  if (to.meta.paid && !useAuth().isPaid) return "/plans";
});
