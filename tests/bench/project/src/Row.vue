<script setup>
import { computed, ref } from "vue";

const props = defineProps({ id: Number, price: Number });
const quantity = ref(props.id);
const total = computed(() => quantity.value * props.price);
</script>

<template>
  <li :id="`row-${id}`" :title="total">{{ id }}: {{ total }}</li>
</template>
