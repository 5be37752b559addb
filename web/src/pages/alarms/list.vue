<script setup lang="ts">
import AlarmTable from '@/alarms/AlarmTable.vue'
</script>

<template>
  <AlarmTable />
</template>
