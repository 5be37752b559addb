<script setup lang="ts">
import AlarmTable from '@/alarms/AlarmTable.vue'

defineProps<{ vin: string }>()
</script>

<template>
  <AlarmTable :vin />
</template>
