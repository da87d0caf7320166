<script setup>
import { ref } from "vue";
import Counters from "./Counters.vue";
import Row from "./Row.vue";

const rows = ref([]);
const price = ref(1);

Object.assign(globalThis.work ??= {}, {
  mount: (length) => rows.value = Array.from({ length }, (_, id) => ({ id })),
  update: () => price.value++,
});
</script>

<template>
  <Counters />
  <ul>
    <Row v-for="row in rows" :key="row.id" :id="row.id" :price="price" />
  </ul>
</template>
