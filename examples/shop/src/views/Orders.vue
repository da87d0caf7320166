<script setup lang="ts">
import Column from "primevue/column";
import DataTable from "primevue/datatable";
import { ref } from "vue";
import { money } from "../money.ts";

const orders = ref([
  { placed: "2026-09-02", total: 24 },
  { placed: "2026-10-17", total: 12.5 },
  { placed: "2026-11-30", total: 58.5 },
]);
</script>

<template>
  <h1>Orders</h1>
  <DataTable class="card" :value="orders" sort-field="placed" :sort-order="-1">
    <Column field="placed" header="Placed" />
    <Column header="Total">
      <template #body="{ data }">{{ money(data.total) }}</template>
    </Column>
  </DataTable>
</template>
