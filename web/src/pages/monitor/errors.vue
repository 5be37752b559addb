<script setup lang="ts">
import { common, CopyText, DataTable, type Column, type Schema } from '@/kit'
import { logFilters } from './logs'
import t from './logs.messages'

const columns: Column<Schema<'ErrorLog'>>[] = [
  { key: 'createdAt', label: common('time'), kind: 'time', sortable: true, width: 170 },
  { key: 'requestId', label: t('requestId'), kind: 'code', width: 130 },
  { key: 'path', label: t('request'), kind: 'code', text: (row) => `${row.method} ${row.path}`, width: 200 },
  // Every message starts with what the caller was told; the cause follows it.
  { key: 'message', label: t('message'), text: (row) => row.message.slice(row.message.indexOf(':') + 1, 300), width: 260 },
  { key: 'username', label: t('user') },
  { key: 'node', label: t('node'), kind: 'code', width: 110 },
  { key: 'address', label: t('address'), kind: 'code', hidden: true },
]
const filters = logFilters()
</script>

<template>
  <DataTable path="/logs/errors" :columns :filters :search="t('searchErrors')" :empty-text="t('noErrors')" sort="-createdAt">
    <template #expand="{ row }"><CopyText :text="row.message" /></template>
  </DataTable>
</template>
