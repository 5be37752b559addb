<script setup lang="ts">
import ConnectionTable from '@/live/ConnectionTable.vue'
</script>

<template>
  <ConnectionTable />
</template>
