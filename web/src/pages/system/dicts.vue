<script setup lang="ts">
import { common, DataTable, inLanguage, shippedText, type Column, type Field, type Schema } from '@/kit'
import DictItems from './DictItems.vue'
import t from './dicts.messages'

const columns: Column<Schema<'SettingDict'>>[] = [
  { key: 'name', label: common('name'), kind: 'code', sortable: true },
  { key: 'description', label: common('description'), text: (dict) => shippedText(dict.description), width: 280, wrap: true },
  {
    key: 'items',
    label: t('items'),
    width: 280,
    text: (dict) => dict.items.map((item) => inLanguage(item.label, item.labelZh)).join(', '),
  },
  { key: 'updatedAt', label: common('updatedAt'), kind: 'time', sortable: true },
]
const fields: Field[] = [
  { key: 'name', label: common('name'), required: true, max: 64, help: t('nameHelp') },
  { key: 'description', label: common('description'), max: 255 },
  { key: 'items', label: t('items'), default: [] },
]
</script>

<template>
  <DataTable path="/dicts" resource="dict" row-key="name" :noun="t('dict')" :columns :fields :form-width="680">
    <template #field-items="{ model }"><DictItems v-model="model.items" /></template>
  </DataTable>
</template>
