<script setup lang="ts">
import { blank, common, DataTable, type Column, type Filter, type Schema } from '@/kit'
import t from './jobs.messages'
import { runTag, runTones } from './runStatus'

defineProps<{ jobId: number }>()

type Run = Schema<'JobRun'>
const output = (run: Run) => [run.error, run.result].filter(Boolean).join('\n')
const columns: Column<Run>[] = [
  { key: 'scheduledAt', label: t('scheduledAt'), kind: 'time', sortable: true },
  { key: 'status', label: common('status'), tag: (run) => runTag(run.status), width: 150 },
  { key: 'node', label: t('node'), kind: 'code' },
  { key: 'durationMs', label: t('duration'), kind: 'duration', sortable: true },
  { key: 'startedBy', label: t('startedBy') },
  { key: 'result', label: t('result'), text: output, width: 260 },
]
const filters: Filter[] = [
  { key: 'status', label: common('status'), options: Object.keys(runTones).map((value) => ({ value, label: t.of(value) })) },
]
</script>

<template>
  <DataTable :path="`/jobs/${jobId}/runs`" :columns :filters :every="2000" :empty-text="t('noRuns')" embedded>
    <template #expand="{ row }">
      <div class="code run-output">{{ output(row) || blank }}</div>
    </template>
  </DataTable>
</template>

<style scoped>
.run-output {
  white-space: pre-wrap;
}
</style>
