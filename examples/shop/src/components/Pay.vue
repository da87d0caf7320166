<script setup lang="ts">
import { ref } from "vue";

defineProps<{ ready: boolean }>();
const emit = defineEmits<{ paid: [] }>();
const busy = ref(false);

async function pay() {
  busy.value = true;
  await new Promise((resolve) => setTimeout(resolve, 400));
  busy.value = false;
  emit("paid");
}
</script>

<template>
  <button id="pay" :disabled="busy || !ready" @click="pay">Pay by invoice</button>
</template>
