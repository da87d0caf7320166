<script setup lang="ts">
import { type Plan, useAuth } from "../stores/auth.ts";

const auth = useAuth();
const plans: Record<Plan, string> = {
  free: "Browse and fill a cart.",
  team: "Pay by invoice.",
  enterprise: "Pay by invoice, with free delivery.",
};
</script>

<template>
  <h1>Plans</h1>
  <div class="grid">
    <article v-for="(pitch, plan) in plans" :key="plan" class="card">
      <h2>{{ plan }}</h2>
      <p>{{ pitch }}</p>
      <button :id="plan" :disabled="auth.user.plan === plan" @click="auth.choosePlan(plan)">
        Choose
      </button>
    </article>
  </div>
</template>
