<script setup lang="ts">
import { computed, ref, shallowReactive, watch } from 'vue'
import { request } from '@/api/client'
import { sharedGet } from './choices'
import type { Model } from './fields'
import { useLoad } from './load'
import type { ListPage } from './table'

type Key = string | number

/** Chooses among the rows of a list, which the server searches, so the list may be of any length. */
const {
  path,
  valueKey = 'id',
  text = (row: Model) => row.name,
} = defineProps<{
  path: string
  valueKey?: string
  text?: (row: Model) => string
  multiple?: boolean
}>()
const model = defineModel<Key | Key[] | null>()

const q = ref('')
const { data, loading, error } = useLoad(() => request<ListPage<Model>>('get', path, { query: { q: q.value, size: 50 } }))
const found = computed(() => data.value?.items.map((row) => ({ value: row[valueKey] as Key, label: text(row) })) ?? [])

/** A chosen row keeps its name when the search no longer finds it. */
const names = shallowReactive(new Map<Key, string>())
watch([found, model], () => {
  for (const option of found.value) names.set(option.value, option.label)
  for (const key of [model.value ?? []].flat().filter((key) => key && data.value && !names.has(key))) {
    names.set(key, String(key))
    sharedGet<Model>(`${path}/${encodeURIComponent(key)}`).then(
      (row) => names.set(key, text(row)),
      () => undefined, // out of the user's scope: the key stands for it
    )
  }
})
</script>

<template>
  <el-select
    :model-value="model || undefined"
    :multiple
    :loading="loading && !data"
    :no-data-text="error?.message"
    :remote-method="(typed: string) => (q = typed)"
    remote
    remote-show-suffix
    filterable
    clearable
    @update:model-value="model = $event"
  >
    <template #label="{ value }">{{ names.get(value) ?? value }}</template>
    <el-option v-for="option in found" :key="option.value" v-bind="option" />
  </el-select>
</template>
