import { reactive } from "vue";

const prefs = reactive({ currency: "EUR" });

export function money(amount: number): string {
  return amount.toLocaleString("en", { style: "currency", currency: prefs.currency });
}
