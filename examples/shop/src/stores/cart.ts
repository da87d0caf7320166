import { defineStore } from "pinia";
import { computed, ref } from "vue";
import { type Product, products } from "../products.ts";

export const useCart = defineStore("cart", () => {
  const lines = ref([{ product: products[0], quantity: 2 }, { product: products[2], quantity: 1 }]);
  const count = computed(() => lines.value.reduce((sum, line) => sum + line.quantity, 0));
  const total = computed(() =>
    lines.value.reduce((sum, line) => sum + line.quantity * line.product.price, 0)
  );

  function add(product: Product) {
    const line = lines.value.find((each) => each.product.id === product.id);
    if (line) line.quantity++;
    else lines.value.push({ product, quantity: 1 });
  }

  function clear() {
    lines.value = [];
  }

  return { lines, count, total, add, clear };
});
