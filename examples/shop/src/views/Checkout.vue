<script setup lang="ts">
import { computed, ref } from "vue";
import OrderSummary from "../components/OrderSummary.vue";
import Pay from "../components/Pay.vue";
import { useAuth } from "../stores/auth.ts";
import { useCart } from "../stores/cart.ts";

const auth = useAuth();
const cart = useCart();
const note = ref("");
const canPay = computed(() => auth.isPaid && cart.count > 0);
</script>

<template>
  <h1>Checkout</h1>
  <section class="card">
    <OrderSummary :order="{ lines: cart.lines, total: cart.total }" />
    <input id="note" v-model="note" placeholder="A note for the courier" />
    <Pay :ready="canPay" @paid="cart.clear()" />
  </section>
</template>
