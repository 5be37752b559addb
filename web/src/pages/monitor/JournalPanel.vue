<script setup lang="ts">
import {
  api,
  common,
  DataTable,
  formatBytes,
  formatDuration,
  formatNumber,
  formatTime,
  LoadState,
  PanelCard,
  StatusTag,
  useLoad,
  type Action,
  type Column,
  type Schema,
} from '@/kit'
import t from './journal.messages'

const { every } = defineProps<{ every: number }>()
const { data, loading, error, reload } = useLoad(() => api.get('/monitor/journal'), { every })

type Gap = Schema<'SinkGap'>
const columns: Column<Gap>[] = [
  { key: 'sink', label: t('sink'), text: (gap) => t.of(gap.sink) },
  { key: 'from', label: t('from'), kind: 'time' },
  { key: 'to', label: t('to'), kind: 'time' },
  {
    key: 'acknowledgedBy',
    label: common('status'),
    width: 180,
    tag: (gap) =>
      gap.acknowledgedAt
        ? { text: t('acknowledgedBy', { name: gap.acknowledgedBy }), tone: 'info' }
        : { text: t('new'), tone: 'danger' },
  },
]
const actions: Action<Gap>[] = [
  {
    label: t('acknowledge'),
    permission: 'monitor:edit',
    show: (gap) => !gap.acknowledgedAt,
    confirm: (gap) => t('confirm', { sink: t.of(gap.sink), from: formatTime(gap.from), to: formatTime(gap.to) }),
    run: (gap) => api.post('/monitor/gaps/{id}/acknowledge', { params: { path: { id: gap.id } } }),
  },
]
</script>

<template>
  <PanelCard :title="t('journal')">
    <template #actions>
      <span v-if="data" class="muted">
        {{ t('size', { used: formatBytes(data.bytes), limit: formatBytes(data.limit) }) }}
      </span>
    </template>
    <LoadState :loading :error="data ? undefined : error" @retry="reload">
      <ul class="consumers">
        <li v-for="c in data?.consumers" :key="c.name" :class="{ failing: c.failure }">
          <span>{{ t.of(c.name) }}</span>
          <StatusTag v-if="c.failure" tone="danger">{{ t('failing') }}</StatusTag>
          <StatusTag v-else-if="c.lagSeconds >= 5" tone="warning">{{ t('behind') }}</StatusTag>
          <StatusTag v-else tone="success">{{ t('current') }}</StatusTag>
          <small v-if="c.batches" class="muted">
            {{ t('lag', { time: formatDuration(c.lagSeconds * 1000), n: formatNumber(c.batches) }) }}
          </small>
          <small v-if="c.failure" class="code">{{ c.failure }}</small>
        </li>
      </ul>
    </LoadState>
  </PanelCard>

  <DataTable path="/monitor/gaps" :columns :actions :every :page-size="10" :search="false" :empty-text="t('noGaps')" embedded>
    <template #bar>
      <h2>{{ t('gaps') }}</h2>
    </template>
  </DataTable>
</template>

<style scoped>
.consumers {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(240px, 1fr));
  gap: 12px 32px;
  align-items: start;
  margin: 0;
  padding: 0;
  list-style: none;
}
li {
  display: grid;
  grid-template-columns: 1fr auto;
  gap: 2px 8px;
  align-items: center;
}
li.failing {
  grid-column: 1 / -1;
  grid-template-columns: auto 1fr;
  justify-items: start;
}
small {
  grid-column: 1 / -1;
  overflow-wrap: anywhere;
  white-space: normal;
}
</style>
