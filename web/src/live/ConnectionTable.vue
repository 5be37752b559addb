<script setup lang="ts">
import { common, DataTable, type Column, type Filter, type Got } from '@/kit'
import t from './connections.messages'
import { reasonChoices, reasonText } from './reasons'

/** The connection events of all vehicles, or of one. */
const { vin } = defineProps<{ vin?: string }>()
type Row = Got<'/connection-events'>['items'][number]

const tones = { connected: 'success', disconnected: 'info', refused: 'danger' } as const
/** A refusal may carry any name that was tried, and a gateway has no page. */
const pageOf = (row: Row) =>
  row.gateway || row.reason === 'unknown_vehicle' ? undefined : `/fleet/vehicles/${encodeURIComponent(row.vin)}`
const vinColumn: Column<Row> = { key: 'vin', label: common('vin'), kind: 'code', link: pageOf }
const columns: Column<Row>[] = [
  { key: 'at', label: common('time'), kind: 'time', sortable: true },
  ...(vin ? [] : [vinColumn]),
  { key: 'kind', label: t('kind'), width: 132, tag: (row) => ({ text: t(row.kind), tone: tones[row.kind] }) },
  { key: 'reason', label: t('reason'), width: 200, text: (row) => reasonText(row.reason) },
  { key: 'address', label: t('address'), kind: 'code', width: 150 },
  { key: 'clientId', label: t('clientId'), kind: 'code' },
  { key: 'node', label: t('node') },
  { key: 'gateway', label: t('gateway'), kind: 'boolean', hidden: true },
]
const filters: Filter[] = [
  { key: 'kind', label: t('kind'), options: Object.keys(tones).map((value) => ({ value, label: t.of(value) })) },
  { key: 'reason', label: t('reason'), options: reasonChoices() },
  { key: 'at', label: common('time'), type: 'period' },
]
</script>

<template>
  <DataTable
    path="/connection-events"
    :columns
    :filters
    :query="{ vin, roughTotal: true }"
    :embedded="Boolean(vin)"
    :search="t('search')"
    :empty-text="t('none')"
  />
</template>
