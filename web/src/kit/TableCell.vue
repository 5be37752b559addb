<script setup lang="ts" generic="Row extends object">
import { computed } from 'vue'
import DictLabel from './DictLabel.vue'
import StatusTag from './StatusTag.vue'
import { common } from './common.messages'
import { isBlank, type Model } from './fields'
import { blank, formatAgo, formatBytes, formatDate, formatDuration, formatNumber, formatTime } from './format'
import type { Column } from './table'

const { column, row } = defineProps<{ column: Column<Row>; row: Row }>()

const value = computed(() => (column.text ? column.text(row) : (row as Model)[column.key]))
const link = computed(() => column.link?.(row))
const tag = computed(() => {
  if (column.kind !== 'enabled') return column.tag?.(row)
  return value.value ? { text: common('enabled'), tone: 'success' as const } : { text: common('disabled'), tone: 'info' as const }
})

const formats: Record<string, ((value: Model[string]) => string) | undefined> = {
  time: formatTime,
  date: formatDate,
  ago: formatAgo,
  bytes: formatBytes,
  duration: formatDuration,
  number: (value) => formatNumber(value, column.digits, column.unit),
  boolean: (value) => common(value ? 'yes' : 'no'),
}
const text = computed(() => formats[column.kind ?? '']?.(value.value) ?? [value.value].flat().join(', '))
</script>

<template>
  <StatusTag v-if="tag" :tone="tag.tone">{{ tag.text }}</StatusTag>
  <span v-else-if="isBlank(value) || text === blank" class="muted blank">{{ blank }}</span>
  <DictLabel v-else-if="column.dict" :name="column.dict" :value="String(value)" />
  <RouterLink v-else-if="link" :to="link" :class="{ code: column.kind === 'code' }">{{ text }}</RouterLink>
  <span v-else :class="{ code: column.kind === 'code' }" :title="column.kind === 'ago' ? formatTime(value) : undefined">
    {{ text }}
  </span>
</template>
