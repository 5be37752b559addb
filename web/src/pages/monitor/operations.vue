<script setup lang="ts">
import { apiUrl, blank, common, DataTable, FactList, type Column, type Filter, type Schema } from '@/kit'
import { logFilters, outcome, outcomeFilter } from './logs'
import t from './logs.messages'
import { objectName } from './objectNames'
import { operationChoices, operationName } from './operationNames'

type Row = Schema<'OperationLog'>
const columns: Column<Row>[] = [
  { key: 'createdAt', label: common('time'), kind: 'time', sortable: true, width: 170 },
  { key: 'username', label: t('user') },
  { key: 'operation', label: t('operation'), text: (row) => operationName(row.operation), width: 170 },
  { key: 'object', label: t('object'), text: (row) => objectName(row.object) || row.path.replace(apiUrl(''), ''), width: 260 },
  { key: 'status', label: t('outcome'), tag: (row) => outcome(row.status < 400) },
  { key: 'address', label: t('address'), kind: 'code' },
  { key: 'durationMs', label: t('duration'), kind: 'duration', hidden: true },
]
const filters: Filter[] = [
  { key: 'operation', label: t('operation'), options: operationChoices() },
  outcomeFilter(),
  ...logFilters(),
  { key: 'requestId', label: t('requestId') },
]

const factsOf = (row: Row) => [
  { label: t('request'), value: `${row.method} ${row.path}`, code: true },
  { label: t('outcome'), value: `${row.status} ${row.code ?? ''}`, code: true },
  { label: t('requestId'), value: row.requestId, code: true },
  { label: t('token'), value: row.tokenId },
]

/** Of two lists only what differs, since one new permission would be lost among forty. */
function shown(value: unknown, other: unknown): string {
  if (Array.isArray(value) && Array.isArray(other) && value.every((item) => typeof item !== 'object')) {
    const own = value.filter((item) => !other.includes(item))
    return [...(own.length < value.length ? ['…'] : []), ...own].join(', ') || blank
  }
  return value === undefined ? blank : typeof value === 'string' ? value : JSON.stringify(value)
}
</script>

<template>
  <DataTable path="/logs/operations" :columns :filters :search="t('searchOperations')" sort="-createdAt">
    <template #expand="{ row }">
      <FactList :facts="factsOf(row)" :style="{ '--fact-width': '220px' }" />
      <table v-for="(change, index) in row.changes?.filter(({ fields }) => fields.length)" :key="index" class="changes">
        <thead>
          <tr class="muted">
            <th>{{ objectName(change.object) }}</th>
            <th>{{ t('before') }}</th>
            <th>{{ t('after') }}</th>
          </tr>
        </thead>
        <tbody class="code">
          <tr v-for="field in change.fields" :key="field.name">
            <td>{{ field.name }}</td>
            <td v-if="field.before === undefined && field.after === undefined" colspan="2" class="muted">{{ t('secret') }}</td>
            <template v-else>
              <td class="before">{{ shown(field.before, field.after) }}</td>
              <td class="after">{{ shown(field.after, field.before) }}</td>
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
