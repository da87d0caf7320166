<script setup>
import { computed, reactive, ref } from "vue";

const orders = ref(Array.from({ length: 200 }, (_, id) => ({ id, name: `Guest ${id}`, size: "S" })));
const draft = reactive({ name: "", size: "S", gift: false });
const search = ref("");
const status = ref("");
const found = computed(() => orders.value.filter(({ name }) => name.includes(search.value)));

async function save() {
  await fetch("/flow.html");
  orders.value.unshift({ ...draft, id: orders.value.length });
  status.value = `Saved ${draft.name}`;
  Object.assign(draft, { name: "", size: "S", gift: false });
}
</script>

<template>
  <form @submit.prevent="save">
    <label>Name <input id="name" v-model="draft.name"></label>
    <select id="size" v-model="draft.size" aria-label="Size">
      <option v-for="size in ['S', 'M', 'L']" :key="size">{{ size }}</option>
    </select>
    <label><input id="gift" v-model="draft.gift" type="checkbox"> Gift</label>
    <button id="save">Save</button>
  </form>
  <p id="status">{{ status }}</p>
  <input id="search" v-model="search" aria-label="Search">
  <button id="clear" @click="search = ''">Clear</button>
  <p id="found">{{ found.length }} found</p>
  <table>
    <tbody>
      <tr v-for="order in found" :key="order.id">
        <td>{{ order.id }}</td>
        <td>{{ order.name }}</td>
        <td>{{ order.size }}</td>
        <td>{{ order.gift ? "Gift" : "Plain" }}</td>
        <td><button @click="orders.splice(orders.indexOf(order), 1)">Remove</button></td>
      </tr>
    </tbody>
  </table>
</template>
