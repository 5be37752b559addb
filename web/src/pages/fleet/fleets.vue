<script setup lang="ts">
import { common, DataTable, formatDuration, useDeptName, type Column, type Field, type Filter, type Schema } from '@/kit'
import t from './fleets.messages'
import words from './vehicles.messages'

const deptName = useDeptName()
const columns: Column<Schema<'VehicleFleetView'>>[] = [
  { key: 'name', label: common('name'), width: 160, sortable: true, link: (row) => `/fleet/fleets/${row.id}` },
  { key: 'vehicles', label: t('vehicles'), kind: 'number' },
  { key: 'deptId', label: common('dept'), text: (row) => deptName(row.deptId) },
  {
    key: 'onlineTimeoutSeconds',
    label: t('onlineTimeout'),
    sortable: true,
    text: (row) => (row.onlineTimeoutSeconds ? formatDuration(1000 * row.onlineTimeoutSeconds) : t('usual')),
  },
  { key: 'description', label: common('description'), width: 200 },
  { key: 'createdAt', label: common('createdAt'), kind: 'time', sortable: true },
]
const filters: Filter[] = [{ key: 'deptId', label: common('dept'), type: 'dept' }]
const fields: Field[] = [
  { key: 'name', label: common('name'), required: true, max: 64, half: true },
  { key: 'deptId', label: common('dept'), type: 'dept', placeholder: words('ownDept'), half: true },
  {
    key: 'onlineTimeoutSeconds',
    label: t('onlineTimeout'),
    type: 'number',
    min: 0,
    max: 604800,
    unit: 's',
    cleared: 0,
    help: t('onlineTimeoutHelp'),
  },
  { key: 'description', label: common('description'), type: 'textarea', max: 255 },
]
</script>

<template>
  <DataTable path="/fleets" resource="fleet" :noun="t('fleet')" :columns :filters :fields :empty-text="t('none')" />
</template>
