<template>
  <h1>Invoices</h1>
  <p class="card">Nothing is due.</p>
</template>
