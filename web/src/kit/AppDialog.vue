<script setup lang="ts">
import { onDeactivated } from 'vue'

const open = defineModel<boolean>({ required: true })
// It hangs on <body>, where it would stay over the next page.
onDeactivated(() => (open.value = false))
</script>

<template>
  <el-dialog v-model="open" :close-on-click-modal="false" append-to-body align-center destroy-on-close>
    <slot />
    <template v-if="$slots.footer" #footer><slot name="footer" /></template>
  </el-dialog>
</template>
