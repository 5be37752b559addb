<script setup lang="ts">
import { computed, ref } from 'vue'
import { ActionButton, api, icons, LoadState, PanelCard, saveFile, useLoad, useUrlState } from '@/kit'
import OperationEntry from './reference/OperationEntry.vue'
import t from './reference/messages'
import { operationsOf, type Document } from './reference/openapi'

const { data, loading, error, reload } = useLoad(async () => (await api.get('/openapi.json')) as unknown as Document)
const { state, set } = useUrlState()
const search = ref('')

const operations = computed(() => (data.value ? operationsOf(data.value) : []))
const tags = computed(() => [...new Set(operations.value.flatMap(({ tags }) => tags))].sort())
const groups = computed(() => {
  const words = search.value.toLowerCase().split(/\s+/)
  const found = operations.value.filter((o) => {
    const text = [o.method, o.path, o.summary, o.operationId, o['x-access']].join(' ').toLowerCase()
    return words.every((word) => text.includes(word))
  })
  const chosen = state.value.resource ? [state.value.resource] : tags.value
  return chosen
    .map((tag) => ({ tag, members: found.filter((o) => o.tags.includes(tag)) }))
    .filter(({ members }) => members.length)
})
const save = () => saveFile(new Blob([JSON.stringify(data.value, null, 2)]), 'openapi.json')
</script>

<template>
  <LoadState :loading :error @retry="reload">
    <div v-if="data" class="stack">
      <PanelCard>
        <div class="row reference-bar">
          <el-input v-model="search" :prefix-icon="icons.Search" :placeholder="t('search')" :aria-label="t('search')" clearable />
          <el-select
            :model-value="state.resource"
            :placeholder="t('all')"
            :aria-label="t('groups')"
            filterable
            clearable
            @change="set({ resource: $event })"
          >
            <el-option v-for="tag in tags" :key="tag" :value="tag" />
          </el-select>
          <ActionButton icon="Download" :run="save">{{ t('document') }}</ActionButton>
          <span class="muted">{{ t('intro') }}</span>
        </div>
      </PanelCard>
      <LoadState :empty="!groups.length" :empty-text="t('none')">
        <PanelCard v-for="{ tag, members } in groups" :key="tag" :title="tag" flush>
          <OperationEntry
            v-for="operation in members"
            :key="operation.operationId"
            :operation
            :shapes="data.components.schemas"
          />
        </PanelCard>
      </LoadState>
    </div>
  </LoadState>
</template>

<style scoped>
.reference-bar > :is(.el-input, .el-select) {
  width: 240px;
}
</style>
