<script setup lang="ts">
import { blank, common, DataTable, FactList, type Column, type Schema } from '@/kit'
import { logFilters, outcome, outcomeFilter } from './logs'
import t from './logs.messages'

type Row = Schema<'OperationLog'>
const columns: Column<Row>[] = [
  { key: 'createdAt', label: common('time'), kind: 'time', sortable: true, width: 170 },
  { key: 'username', label: t('user') },
  { key: 'operation', label: t('operation'), kind: 'code', width: 170 },
  { key: 'object', label: t('object'), text: (row) => row.object || row.path, width: 200 },
  { key: 'status', label: t('outcome'), tag: (row) => outcome(row.status < 400) },
  { key: 'address', label: t('address'), kind: 'code' },
  { key: 'durationMs', label: t('duration'), kind: 'duration', hidden: true },
]
const filters = [outcomeFilter(), { key: 'requestId', label: t('requestId') }, ...logFilters()]

const factsOf = (row: Row) => [
  { label: t('request'), value: `${row.method} ${row.path}`, code: true },
  { label: t('outcome'), value: `${row.status} ${row.code ?? ''}`, code: true },
  { label: t('requestId'), value: row.requestId, code: true },
  { label: t('token'), value: row.tokenId },
]
const shown = (value: unknown) => (value === undefined ? blank : typeof value === 'string' ? value : JSON.stringify(value))
</script>

<template>
  <DataTable path="/logs/operations" :columns :filters :search="t('searchOperations')" sort="-createdAt">
    <template #expand="{ row }">
      <FactList :facts="factsOf(row)" />
      <table v-for="(change, index) in row.changes?.filter(({ fields }) => fields.length)" :key="index" class="changes">
        <thead>
          <tr class="muted">
            <th>{{ change.object }}</th>
            <th>{{ t('before') }}</th>
            <th>{{ t('after') }}</th>
          </tr>
        </thead>
        <tbody class="code">
          <tr v-for="field in change.fields" :key="field.name">
            <td>{{ field.name }}</td>
            <td v-if="field.before === undefined && field.after === undefined" colspan="2" class="muted">{{ t('secret') }}</td>
            <template v-else>
              <td class="before">{{ shown(field.before) }}</td>
              <td class="after">{{ shown(field.after) }}</td>
            </template>
          </tr>
        </tbody>
      </table>
    </template>
  </DataTable>
</template>

<style scoped>
.changes {
  width: 100%;
  margin-top: 10px;
  border-collapse: collapse;
  table-layout: fixed;
}
.changes :is(th, td) {
  padding: 3px 8px 3px 0;
  border-top: 1px solid var(--line);
  overflow-wrap: anywhere;
  text-align: left;
  vertical-align: top;
}
.changes th:first-child {
  width: 24%;
}
.before {
  color: var(--el-color-danger);
}
.after {
  color: var(--el-color-success);
}
</style>
