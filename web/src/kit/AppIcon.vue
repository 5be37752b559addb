<script setup lang="ts">
import type { Component } from 'vue'
import { icons } from './icons'

/** `name` is one of iconSet.ts, as a menu row holds it. */
defineProps<{ name?: string }>()
const known: Record<string, Component | undefined> = icons
</script>

<template>
  <el-icon aria-hidden="true"><component :is="known[name ?? ''] ?? icons.Document" /></el-icon>
</template>
