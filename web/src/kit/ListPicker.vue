<script setup lang="ts">
import { computed, ref, shallowReactive, watch } from 'vue'
import { request } from '@/api/client'
import PickerFooter from './PickerFooter.vue'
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

/** Nothing is fetched until the choices are looked at, and then afresh each time. */
const openings = ref(0)
const typed = ref('')
const { data, loading, error } = useLoad(async () =>
  openings.value ? request<ListPage<Model>>('get', path, { query: { q: typed.value, size: 50 } }) : undefined,
)
const found = computed(() => data.value?.items.map((row) => ({ value: row[valueKey] as Key, label: text(row) })) ?? [])

/** A chosen row keeps its name when the search no longer finds it. */
const names = shallowReactive(new Map<Key, string>())
watch(
  [found, model],
  () => {
    for (const option of found.value) names.set(option.value, option.label)
    for (const key of [model.value ?? []].flat().filter((key) => key && !names.has(key))) {
      names.set(key, String(key))
      sharedGet<Model>(`${path}/${encodeURIComponent(key)}`).then(
        (row) => names.set(key, text(row)),
        () => undefined, // out of the user's scope: the key stands for it
      )
    }
  },
  { immediate: true },
)
</script>

<template>
  <el-select
    :model-value="model || undefined"
    :multiple
    :loading="loading && !data"
    :no-data-text="error?.message"
    :remote-method="(text: string) => (typed = text.trim())"
    remote
    remote-show-suffix
    :persistent="false"
    filterable
    clearable
    @focus="openings++"
    @update:model-value="model = $event"
  >
    <template #label="{ value }">{{ names.get(value) ?? value }}</template>
    <el-option v-for="option in found" :key="option.value" v-bind="option" />
    <template v-if="data && data.total > found.length" #footer><PickerFooter :shown="found.length" :all="data.total" /></template>
  </el-select>
</template>
