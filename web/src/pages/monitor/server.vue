<script setup lang="ts">
import {
  ActionButton,
  api,
  common,
  CopyText,
  DataAge,
  DataTable,
  download,
  LoadState,
  useLoad,
  type Column,
  type Schema,
} from '@/kit'
import JournalPanel from './JournalPanel.vue'
import NodeCard from './NodeCard.vue'
import t from './server.messages'

const every = 5000
const { data, loading, error, updatedAt, reload } = useLoad(
  () => api.get('/monitor/nodes', { params: { query: { size: 500 } } }),
  { every },
)

const columns: Column<Schema<'MonitorSlowStatement'>>[] = [
  { key: 'at', label: common('time'), kind: 'time' },
  { key: 'node', label: t('node'), kind: 'code' },
  { key: 'durationMs', label: t('duration'), kind: 'duration' },
  { key: 'rows', label: t('rows'), kind: 'number' },
  { key: 'sql', label: 'SQL', kind: 'code', width: 480 },
]
</script>

<template>
  <LoadState :loading :error="data ? undefined : error" @retry="reload">
    <div class="stack">
      <div class="row">
        <DataAge :at="updatedAt" :error />
        <ActionButton size="small" icon="Download" :run="() => download('/monitor/nodes/export')">
          {{ common('export') }}
        </ActionButton>
      </div>
      <NodeCard v-for="node in data?.items" :key="node.name" :node />
      <JournalPanel :every />

      <DataTable path="/monitor/statements" row-key="at" :columns :page-size="10" :empty-text="t('noSlow')" embedded>
        <template #bar>
          <h2>{{ t('slow') }}</h2>
        </template>
        <template #expand="{ row }"><CopyText :text="row.sql" /></template>
      </DataTable>
    </div>
  </LoadState>
</template>
