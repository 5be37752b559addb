<script setup lang="ts">
import { useTimeoutFn } from '@vueuse/core'
import { computed, ref, watch } from 'vue'
import FieldInput from './FieldInput.vue'
import { common } from './common.messages'
import { mayUse, type Input } from './fields'
import { icons } from './icons'
import t from './kit.messages'
import { blankInput, lazy } from './lazy'
import type { Filter } from './table'
import type { UrlState } from './urlState'

const PeriodPicker = lazy(() => import('./PeriodPicker.vue'), blankInput)

const props = defineProps<{ filters: readonly Filter[]; state: UrlState; search: string | false }>()
const emit = defineEmits<{ change: [changes: UrlState] }>()

/** What is shown runs ahead of the address, so that typing does not send a request for each key. */
const draft = ref<UrlState>({})
const shown = computed(() => ({ ...props.state, ...draft.value }))
const commit = useTimeoutFn(() => emit('change', draft.value), 250, { immediate: false })
watch(
  () => props.state,
  () => commit.isPending.value || (draft.value = {}),
)

function change(key: string, value: unknown) {
  draft.value[key] = value instanceof Date ? value.toISOString() : String(value ?? '')
  commit.start()
}

/** The address holds text, and a control needs its value in the type of its options. */
function valueOf(input: Input) {
  const typed = (text: string) => {
    if (input.options) return input.options.find((option) => String(option.value) === text)?.value
    if (input.type === 'boolean' || input.type === 'switch') return text === 'true'
    return input.from || input.type === 'dept' || input.type === 'fleet' || input.type === 'number' ? Number(text) : text
  }
  const text = shown.value[input.key]
  if (!text) return undefined
  return input.multiple ? text.split(',').map(typed) : typed(text)
}

const period = computed({
  get: (): [string, string] | undefined => (shown.value.from && shown.value.to ? [shown.value.from, shown.value.to] : undefined),
  set: (period) => emit('change', { from: period?.[0], to: period?.[1] }),
})
const unfolded = ref(false)
const usable = computed(() => props.filters.filter(mayUse))
const isSet = (filter: Filter) => Boolean(shown.value[filter.type === 'period' ? 'from' : filter.key])
const setCount = computed(() => usable.value.filter(isSet).length)
const offered = computed(() => usable.value.filter((filter) => unfolded.value || !filter.further || isSet(filter)))
</script>

<template>
  <div class="table-filters" :class="{ unfolded }" role="search">
    <el-input
      v-if="search !== false"
      class="table-search"
      :model-value="shown.q"
      :prefix-icon="icons.Search"
      :placeholder="search || common('search')"
      :aria-label="common('search')"
      clearable
      @update:model-value="change('q', $event)"
    />
    <el-button v-if="filters.length" class="unfold" :icon="icons.Filter" :aria-expanded="unfolded" @click="unfolded = !unfolded">
      {{ t('filters') }}{{ setCount ? ` (${setCount})` : '' }}
    </el-button>
    <div v-for="filter in offered" :key="filter.key" class="table-filter" :class="{ period: filter.type === 'period' }">
      <PeriodPicker v-if="filter.type === 'period'" v-model="period" :days="filter.days" :aria-label="filter.label" />
      <FieldInput
        v-else
        :input="{ placeholder: filter.label, ...filter }"
        :model-value="valueOf(filter)"
        :aria-label="filter.label"
        @update:model-value="change(filter.key, $event)"
      />
    </div>
    <el-button v-if="offered.length < usable.length" class="more-filters" link type="primary" @click="unfolded = true">
      {{ t('moreFilters') }}
    </el-button>
  </div>
</template>

<style>
.table-filters {
  display: contents;
}
.table-filters .table-search {
  width: 200px;
}
.table-search input {
  text-overflow: ellipsis;
}
.table-filter {
  width: 128px;
}
.table-filter:has(> .el-date-editor) {
  width: 190px;
}
.table-filter.period {
  width: 330px;
}
.table-filter:not(.period) > :is(.el-date-editor, .el-input-number) {
  width: 100%;
}
.table-filters .unfold {
  display: none;
}
@media (width <= 600px) {
  .table-filters .table-search {
    flex: 1 1 55%;
  }
  .table-filters .unfold {
    display: inline-flex;
  }
  .table-filters .table-filter {
    flex: 1 1 40%;
    max-width: 100%;
  }
  .table-filters .table-filter.period {
    flex-basis: 100%;
  }
  .table-filters:not(.unfolded) :is(.table-filter, .more-filters) {
    display: none;
  }
}
</style>
