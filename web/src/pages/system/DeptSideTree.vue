<script setup lang="ts">
import { ref, watch } from 'vue'
import { api, icons, LoadState, PanelCard, TreeToggle, useLoad, useTree } from '@/kit'
import t from './users.messages'

/** Chooses the department whose users are listed. A second click lets go of it. */
const chosen = defineModel<number>()
const { data, error, loading, reload } = useLoad(() => api.get('/depts/tree', { params: { query: { permission: 'user:list' } } }))
const text = ref('')
const { branches, toggle, reveal } = useTree(
  () => data.value?.items ?? [],
  () => text.value,
  (dept) => dept.name,
)
watch(data, () => reveal(chosen.value))

const step = 100
const shown = ref(step)
watch(text, () => (shown.value = step))
</script>

<template>
  <PanelCard class="dept-side" flush>
    <el-input v-model="text" :placeholder="t('findDept')" :aria-label="t('findDept')" :prefix-icon="icons.Search" clearable />
    <LoadState :loading :error @retry="reload">
      <ul>
        <li v-for="branch in branches.slice(0, shown)" :key="branch.node.id" :class="{ chosen: branch.node.id === chosen }">
          <TreeToggle :branch :name="branch.node.name" @toggle="toggle(branch)" />
          <button
            class="name"
            :title="branch.node.name"
            :aria-pressed="branch.node.id === chosen"
            @click="chosen = branch.node.id === chosen ? undefined : branch.node.id"
          >
            {{ branch.node.name }}
          </button>
        </li>
        <li v-if="branches.length > shown" class="more">
          <el-button link type="primary" @click="shown += step">{{ t('moreDepts', { n: branches.length - shown }) }}</el-button>
        </li>
      </ul>
    </LoadState>
  </PanelCard>
</template>

<style scoped>
.dept-side .el-input {
  width: calc(100% - 24px);
  margin: 10px 12px;
}
ul {
  max-height: 70vh;
  margin: 0;
  padding: 0 6px 8px;
  overflow: auto;
}
li {
  display: flex;
  align-items: center;
  height: 30px;
  border-radius: 6px;
}
li:hover {
  background: var(--el-fill-color-light);
}
li.chosen {
  background: var(--el-color-primary-light-9);
  color: var(--el-color-primary);
}
.more {
  justify-content: center;
}
.name {
  flex: 1;
  height: 100%;
  padding: 0;
  overflow: hidden;
  border: 0;
  background: none;
  color: inherit;
  font: inherit;
  text-align: left;
  text-overflow: ellipsis;
  white-space: nowrap;
  cursor: pointer;
}
@media (width <= 900px) {
  ul {
    max-height: 130px;
  }
}
</style>
