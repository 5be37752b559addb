<script setup lang="ts">
import { blank } from './format'

/** Names and values, in as many columns as fit. */
defineProps<{ facts: { label: string; value?: string | number | null; code?: boolean; hint?: string }[] }>()
</script>

<template>
  <dl class="fact-list">
    <div v-for="fact in facts" :key="fact.label" :title="fact.hint">
      <dt>{{ fact.label }}</dt>
      <dd :class="{ code: fact.code }">{{ fact.value === '' ? blank : (fact.value ?? blank) }}</dd>
    </div>
  </dl>
</template>

<style>
.fact-list {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(var(--fact-width, 150px), 1fr));
  gap: 12px 16px;
  margin: 0;
  overflow-wrap: anywhere;
}
.fact-list dt {
  color: var(--muted);
  font-size: 12px;
}
.fact-list dd {
  margin: 0;
}
</style>
