<script setup lang="ts">
import { onDeactivated } from 'vue'

defineProps<{ width: number }>()
const open = defineModel<boolean>({ required: true })
// It hangs on <body>, where it would stay over the next page.
onDeactivated(() => (open.value = false))
</script>

<template>
  <el-drawer v-model="open" :size="width" append-to-body destroy-on-close><slot /></el-drawer>
</template>
