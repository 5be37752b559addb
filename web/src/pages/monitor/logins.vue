<script setup lang="ts">
import { common, DataTable, type Column, type Schema } from '@/kit'
import { logFilters, outcome, outcomeFilter } from './logs'
import t from './logs.messages'

const columns: Column<Schema<'LoginLog'>>[] = [
  { key: 'createdAt', label: common('time'), kind: 'time', sortable: true },
  { key: 'username', label: t('user') },
  { key: 'succeeded', label: t('outcome'), tag: (row) => outcome(row.succeeded) },
  { key: 'code', label: t('reason'), text: (row) => t.of(row.code ?? '', 'code.'), width: 180 },
  { key: 'method', label: t('method'), text: (row) => t.of(row.method) },
  { key: 'address', label: t('address'), kind: 'code' },
  { key: 'browser', label: t('browser'), width: 180 },
]
const filters = [outcomeFilter(), ...logFilters()]
</script>

<template>
  <DataTable path="/logs/logins" :columns :filters :search="t('searchLogins')" sort="-createdAt" />
</template>
