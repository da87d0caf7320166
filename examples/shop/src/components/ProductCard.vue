<script setup lang="ts">
import { money, type Product } from "../products.ts";

defineProps<{ product: Product }>();
defineEmits<{ add: [] }>();
</script>

<template>
  <article class="card">
    <div class="swatch" :style="{ '--hue': product.hue }" />
    <h2>{{ product.name }}</h2>
    <p>{{ product.note }}</p>
    <button :id="`add-${product.id}`" @click="$emit('add')">Add · {{ money(product.price) }}</button>
  </article>
</template>
