<script setup>
import { computed, reactive, ref } from "vue";
import { useTally } from "./store.js";

const count = ref(0);
const form = reactive({ count: 0 });
const tally = useTally();
const cells = reactive(Array.from({ length: 1000 }, () => ({ count: 0 })));
const sum = computed(() => cells.reduce((sum, cell) => sum + cell.count, 0));

Object.assign(globalThis.work ??= {}, {
  ref(writes) {
    for (let i = 0; i < writes; i++) count.value++;
  },
  reactive(writes) {
    for (let i = 0; i < writes; i++) form.count++;
  },
  store(writes) {
    for (let i = 0; i < writes; i++) tally.count++;
  },
  cells(writes) {
    for (let i = 0; i < writes; i++) cells[i % 1000].count++;
  },
});
</script>

<template>
  <p id="ref">{{ count }}</p>
  <p id="reactive">{{ form.count }}</p>
  <p id="store">{{ tally.count }}</p>
  <p id="cells">{{ sum }}</p>
</template>
