<script setup lang="ts">
import ProductCard from "../components/ProductCard.vue";
import { products } from "../products.ts";
import { useCart } from "../stores/cart.ts";

const cart = useCart();
</script>

<template>
  <h1>Tea and coffee for the office</h1>
  <div class="grid">
    <ProductCard v-for="product in products" :key="product.id" :product @add="cart.add(product)" />
  </div>
</template>
