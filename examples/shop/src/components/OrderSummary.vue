<script setup lang="ts">
import { money, type Product } from "../products.ts";

defineProps<{ order: { lines: { product: Product; quantity: number }[]; total: number } }>();
</script>

<template>
  <p v-if="!order.lines.length">Your cart is empty.</p>
  <p v-for="{ product, quantity } in order.lines" :key="product.id" class="line">
    <span>{{ quantity }} × {{ product.name }}</span>
    <span>{{ money(quantity * product.price) }}</span>
  </p>
  <p class="line total">
    <span>Total</span>
    <span id="total">{{ money(order.total) }}</span>
  </p>
</template>
