<script setup lang="ts">
import { computed } from 'vue'
import {
  ActionButton,
  api,
  common,
  DataAge,
  formatNumber,
  IconButton,
  LoadState,
  PanelCard,
  StatusTag,
  useLoad,
  type Column,
  type Schema,
} from '@/kit'
import CapacityPlanner from './CapacityPlanner.vue'
import FigureTable from './FigureTable.vue'
import RedisServer from './RedisServer.vue'
import t from './cache.messages'

const { data, loading, error, updatedAt, reload } = useLoad(() => api.get('/cache'), { every: 5000 })
// A sample costs Redis thousands of commands, so it is not polled.
const { data: keys, loading: sampling, error: samplingError, reload: resample } = useLoad(() => api.get('/cache/keys'))

const findings = computed(() => [...(data.value?.findings ?? []), ...(keys.value?.findings ?? [])])
const clear = (name: string) => api.delete('/cache/kinds/{name}', { params: { path: { name } } })

type Reads = Schema<'InspectReads'>
const total = (reads: Reads) => reads.local + reads.redis + reads.database
const tierColumns: Column<Reads>[] = [
  { key: 'name', label: t('cache'), kind: 'code', width: 100 },
  { key: 'reads', label: t('reads'), kind: 'number', text: total },
  ...(['local', 'redis', 'database'] as const).map((key): Column<Reads> => ({
    key,
    label: t(key),
    kind: 'number',
    digits: 1,
    unit: '%',
    width: 110,
    text: (reads) => (total(reads) ? (100 * reads[key]) / total(reads) : undefined),
  })),
]
const kindColumns: Column<Schema<'InspectKeyKind'>>[] = [
  { key: 'name', label: t('cache'), kind: 'code', width: 125 },
  { key: 'pattern', label: t('key'), kind: 'code', width: 170 },
  { key: 'keys', label: t('keys'), kind: 'number' },
  { key: 'bytes', label: t('size'), kind: 'bytes' },
]
const bigColumns: Column<Schema<'InspectBigKey'>>[] = [
  { key: 'key', label: t('key'), kind: 'code', width: 220 },
  { key: 'server', label: t('server'), kind: 'code', width: 120 },
  { key: 'bytes', label: t('size'), kind: 'bytes' },
]
const hotColumns: Column<Schema<'InspectHotKey'>>[] = [
  { key: 'key', label: t('key'), kind: 'code', width: 220 },
  { key: 'perSecond', label: t('operations'), kind: 'number', digits: 1, width: 130 },
]
const slowColumns: Column<Schema<'InspectSlowCommand'>>[] = [
  { key: 'at', label: common('time'), kind: 'time', width: 160 },
  { key: 'server', label: t('server'), kind: 'code', width: 130 },
  { key: 'command', label: t('command'), kind: 'code', width: 280 },
  { key: 'durationMs', label: t('duration'), kind: 'number', digits: 1, unit: 'ms' },
]
</script>

<template>
  <LoadState :loading :error="data ? undefined : error" @retry="reload">
    <div v-if="data" class="stack">
      <div class="row">
        <strong>{{ t(data.mode) }}</strong>
        <StatusTag v-if="data.breakerOpen" tone="danger">{{ t('breakerOpen') }}</StatusTag>
        <StatusTag v-else tone="info">{{ t('breakerClosed', { n: data.outages }) }}</StatusTag>
        <DataAge :at="updatedAt" :error />
      </div>
      <el-alert v-if="findings.length" type="warning" :title="t('findings')" :closable="false" show-icon>
        <div v-for="finding in findings" :key="finding.detail">{{ finding.detail }}</div>
      </el-alert>
      <el-alert v-if="data.mode === 'embedded'" type="info" :title="t('embeddedNote')" :closable="false" show-icon />
      <div v-else class="panels"><RedisServer v-for="server in data.servers" :key="server.address" :server /></div>
      <div class="panels">
        <PanelCard :title="t('tiers')" flush><FigureTable :rows="data.caches" :columns="tierColumns" /></PanelCard>
        <PanelCard :title="t('kinds')" flush>
          <template #actions>
            <small v-if="keys" class="muted">
              {{ t(keys.complete ? 'allKeys' : 'someKeys', { n: formatNumber(keys.sampled) }) }}
            </small>
            <IconButton icon="Refresh" :label="common('refresh')" @click="resample" />
          </template>
          <LoadState :loading="sampling" :error="samplingError" @retry="resample">
            <FigureTable
              v-slot="{ row }"
              :rows="keys?.kinds.filter((kind) => kind.keys || kind.clearable) ?? []"
              :columns="kindColumns"
            >
              <ActionButton
                v-if="row.clearable"
                link
                type="danger"
                permission="cache:del"
                :confirm="t('askClear', { name: row.name })"
                :run="() => clear(row.name)"
                :done="t('cleared')"
                @done="resample"
              >
                {{ t('clear') }}
              </ActionButton>
            </FigureTable>
          </LoadState>
        </PanelCard>
      </div>
      <div class="panels">
        <PanelCard :title="t('hottest')" flush><FigureTable :rows="data.hotKeys" :columns="hotColumns" /></PanelCard>
        <PanelCard :title="t('biggest')" flush><FigureTable :rows="keys?.biggest ?? []" :columns="bigColumns" /></PanelCard>
      </div>
      <PanelCard v-if="data.mode !== 'embedded'" :title="t('slowLog')" flush>
        <FigureTable :rows="data.slowLog" :columns="slowColumns" />
      </PanelCard>
      <CapacityPlanner v-if="!sampling" :sampled="keys?.bytesPerVehicle ?? 0" />
    </div>
  </LoadState>
</template>
