<script setup lang="ts">
import { icons, type IconName } from './icons'

defineProps<{ icon: IconName; label: string }>()
</script>

<template>
  <el-button class="icon-button" text :icon="icons[icon]" :title="label" :aria-label="label" />
</template>

<style>
.el-button.icon-button {
  width: 32px;
  margin: 0;
  padding: 0;
  font-size: 16px;
}
</style>
