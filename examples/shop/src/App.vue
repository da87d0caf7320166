<script setup lang="ts">
import { useAuth } from "./stores/auth.ts";
import { useCart } from "./stores/cart.ts";

const auth = useAuth();
const cart = useCart();
</script>

<template>
  <header>
    <strong>Leaf &amp; Bean</strong>
    <nav>
      <RouterLink to="/">Catalog</RouterLink>
      <RouterLink to="/checkout">Checkout ({{ cart.count }})</RouterLink>
      <RouterLink to="/invoices">Invoices</RouterLink>
      <RouterLink id="plan" class="pill" to="/plans">{{ auth.user.plan }} plan</RouterLink>
    </nav>
  </header>
  <main><RouterView /></main>
</template>
