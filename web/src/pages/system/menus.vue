<script setup lang="ts">
import { computed, useTemplateRef } from 'vue'
import { api, AppIcon, common, DataTable, flatten, icons, inLanguage, useLoad } from '@/kit'
import type { Action, Column, Field, Schema } from '@/kit'
import t from './organisation.messages'

type Menu = Schema<'Menu'>

const titleOf = (menu: Menu) => inLanguage(menu.title, menu.titleZh)
const table = useTemplateRef<{ add: (initial: object) => void }>('table')
const { data: tree, reload } = useLoad(() => api.get('/menus/tree'))
const { data: permissions } = useLoad(() => api.get('/permissions'))

const groups = computed(() => flatten(tree.value?.items ?? []).filter((menu) => !menu.path))

const columns: Column<Menu>[] = [
  { key: 'title', label: common('name'), text: titleOf, width: 220 },
  { key: 'path', label: t('path'), kind: 'code', width: 180 },
  { key: 'permission', label: t('permission'), kind: 'code', width: 180 },
  { key: 'sort', label: t('order'), kind: 'number' },
  { key: 'enabled', label: common('status'), kind: 'enabled' },
]
const fields = computed<Field[]>(() => [
  { key: 'title', label: t('title'), required: true, max: 64, half: true },
  { key: 'titleZh', label: t('titleZh'), max: 64, half: true },
  {
    key: 'parentId',
    label: t('parent'),
    placeholder: t('top'),
    options: groups.value.map((menu) => ({ value: menu.id, label: titleOf(menu) })),
    half: true,
  },
  { key: 'icon', label: t('icon'), half: true },
  { key: 'path', label: t('path'), help: t('pathHelp') },
  {
    key: 'permission',
    label: t('permission'),
    placeholder: t('everyone'),
    options: permissions.value?.items.map((value) => ({ value, label: value })) ?? [],
  },
  { key: 'sort', label: t('order'), type: 'number', default: 0, cleared: 0, half: true },
  { key: 'enabled', label: common('enabled'), type: 'switch', default: true, half: true },
])
const actions: Action<Menu>[] = [
  {
    label: t('addUnder'),
    permission: 'menu:add',
    show: (menu) => !menu.path,
    run: (menu) => table.value?.add({ parentId: menu.id }),
  },
]
</script>

<template>
  <DataTable ref="table" path="/menus" resource="menu" :noun="t('menu')" :columns :fields :actions tree @saved="reload">
    <template #cell-title="{ row }">
      <span class="named">
        <AppIcon :name="row.icon" />
        {{ titleOf(row) }}
      </span>
    </template>

    <template #field-icon="{ model }">
      <el-select v-model="model.icon" placeholder=" " filterable clearable>
        <template #prefix><AppIcon :name="model.icon" /></template>
        <el-option v-for="name in Object.keys(icons)" :key="name" :value="name">
          <span class="named">
            <AppIcon :name />
            {{ name }}
          </span>
        </el-option>
      </el-select>
    </template>
  </DataTable>
</template>

<style scoped>
.named {
  display: inline-flex;
  align-items: center;
  gap: 8px;
}
</style>
