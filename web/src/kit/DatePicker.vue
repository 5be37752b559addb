<script setup lang="ts">
/** A day as YYYY-MM-DD, or a moment. It has a file of its own so that a form without dates loads no calendar. */
defineProps<{ type: 'date' | 'datetime' }>()
const model = defineModel<string | Date>()
</script>

<template>
  <el-date-picker v-model="model" :type :value-format="type === 'date' ? 'YYYY-MM-DD' : undefined" />
</template>
