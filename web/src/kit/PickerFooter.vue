<script setup lang="ts">
import { formatNumber } from './format'
import t from './kit.messages'

/** Says that a list of choices goes on beyond what it shows. */
defineProps<{ shown: number; all: number }>()
</script>

<template>
  <small class="muted">{{ t('typeToFind', { shown, all: formatNumber(all) }) }}</small>
</template>
