<script setup lang="ts">
import { computed } from 'vue'
import { AppChart, type ChartOption } from '@/chart'
import {
  FactList,
  formatBytes,
  formatDuration,
  formatNumber,
  formatTime,
  PanelCard,
  StatTile,
  StatusTag,
  type Schema,
} from '@/kit'
import t from './server.messages'

const { node } = defineProps<{ node: Schema<'MonitorNode'> }>()

const share = (part: number, whole: number) => Math.min(100, (100 * part) / (whole || 1))
const gauges = computed(() => [
  {
    label: t('cpu'),
    percent: share(node.cpuPercent, 100),
    hint: t('cpuHint', { own: formatNumber(node.processCpuPercent, 1, '%'), cores: node.cores }),
  },
  {
    label: t('memory'),
    percent: share(node.memoryUsedBytes, node.memoryBytes),
    hint: t('memoryHint', { own: formatBytes(node.processBytes), total: formatBytes(node.memoryBytes) }),
  },
  {
    label: t('disk'),
    percent: share(node.diskBytes - node.diskFreeBytes, node.diskBytes),
    hint: t('diskHint', { free: formatBytes(node.diskFreeBytes), total: formatBytes(node.diskBytes) }),
  },
  {
    label: t('pool'),
    percent: share(node.poolInUse, node.poolSize),
    hint: t('poolHint', { used: node.poolInUse, open: node.poolOpen, size: node.poolSize }),
  },
])
const facts = computed(() => [
  { label: t('host'), value: `${node.host} · ${node.platform}` },
  { label: t('version'), value: `${node.version} · ${node.goVersion}` },
  { label: t('uptime'), value: formatDuration(Date.parse(node.reportedAt) - Date.parse(node.startedAt)) },
  { label: t('goroutines'), value: formatNumber(node.goroutines) },
  { label: t('heap'), value: formatBytes(node.heapBytes) },
  { label: t('gc'), value: `${formatNumber(node.gcCycles)} · ${formatDuration(node.gcPauseMs)}` },
  { label: t('waits'), value: `${formatNumber(node.poolWaits)} · ${formatDuration(node.poolWaitMs)}` },
])

const curve = (name: string, figure: 'cpuPercent' | 'processCpuPercent') => ({
  type: 'line' as const,
  name,
  showSymbol: false,
  data: node.samples.map((sample) => [Date.parse(sample.at), Number(sample[figure].toFixed(1))]),
})
const chart = computed<ChartOption>(() => ({
  legend: {},
  xAxis: { type: 'time' },
  yAxis: { type: 'value', max: 100, axisLabel: { formatter: '{value}%' } },
  series: [curve(t('machine'), 'cpuPercent'), curve('odograph', 'processCpuPercent')],
}))
</script>

<template>
  <PanelCard :title="node.name">
    <template #actions>
      <StatusTag v-if="node.silent" tone="danger">{{ t('silent', { time: formatTime(node.reportedAt) }) }}</StatusTag>
      <StatusTag v-else-if="node.answering" tone="primary">{{ t('answering') }}</StatusTag>
    </template>
    <div class="stack">
      <div class="tiles">
        <StatTile v-for="{ label, percent, hint } in gauges" :key="label" :label :hint :value="formatNumber(percent, 0, '%')">
          <el-progress
            :percentage="percent"
            :show-text="false"
            :status="percent > 85 ? 'exception' : undefined"
            :aria-label="label"
          />
        </StatTile>
      </div>
      <div class="panels">
        <AppChart :option="chart" :label="t('cpuChart')" height="170px" />
        <FactList :facts />
      </div>
    </div>
  </PanelCard>
</template>
