<script setup lang="ts">
import { common, CopyText, DataTable, type Column, type Got } from '@/kit'
import words from '@/live/live.messages'
import t from './vehicle.messages'

defineProps<{ vin: string }>()
const columns: Column<Got<'/vehicles/{vin}/set-aside'>['items'][number]>[] = [
  { key: 'at', label: common('time'), kind: 'time', sortable: true },
  { key: 'reason', label: t('reason'), width: 200, tag: (row) => ({ text: words.of(row.reason, 'aside.'), tone: 'warning' }) },
  { key: 'fields', label: t('leftOut'), kind: 'code', width: 130 },
  { key: 'payload', label: t('payload'), kind: 'code', width: 420 },
]
</script>

<template>
  <DataTable :path="`/vehicles/${vin}/set-aside`" :columns :empty-text="t('nothingAside')" embedded>
    <template #expand="{ row }"><CopyText :text="row.payload" /></template>
  </DataTable>
</template>
