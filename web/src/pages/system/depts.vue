<script setup lang="ts">
import { useTemplateRef } from 'vue'
import { common, DataTable, useSession, type Action, type Column, type Field, type Schema } from '@/kit'
import t from './organisation.messages'

type Dept = Schema<'OrgDeptNode'>

const table = useTemplateRef<{ add: (initial: object) => void }>('table')
const columns: Column<Dept>[] = [
  { key: 'name', label: common('name'), width: 260 },
  { key: 'sort', label: t('order'), kind: 'number' },
  { key: 'enabled', label: common('status'), kind: 'enabled' },
  { key: 'createdAt', label: common('createdAt'), kind: 'time' },
]
const fields: Field[] = [
  { key: 'name', label: common('name'), required: true, max: 64 },
  {
    key: 'parentId',
    label: t('parent'),
    type: 'dept',
    required: true,
    default: useSession().user?.deptId,
    show: (dept) => dept.parentId !== null,
  },
  { key: 'sort', label: t('order'), type: 'number', default: 0, cleared: 0, half: true },
  { key: 'enabled', label: common('enabled'), type: 'switch', default: true, half: true, help: t('deptEnabledHelp') },
]
const actions: Action<Dept>[] = [
  { label: t('addUnder'), permission: 'dept:add', run: (dept) => table.value?.add({ parentId: dept.id }) },
]
</script>

<template>
  <DataTable ref="table" path="/depts" resource="dept" :noun="t('dept')" :columns :fields :actions tree />
</template>
