<script setup lang="ts">
import type { TreeInstance } from 'element-plus'
import { ref, useTemplateRef, watch } from 'vue'
import { api, icons, LoadState, PanelCard, useLoad, type Model } from '@/kit'
import t from './users.messages'

/** Chooses the department whose users are listed. A second click lets go of it. */
const chosen = defineModel<number>()
const { data, error, loading, reload } = useLoad(() => api.get('/depts/tree', { params: { query: { permission: 'user:list' } } }))

const tree = useTemplateRef<TreeInstance>('tree')
const text = ref('')
watch(text, (typed) => tree.value?.filter(typed.trim().toLowerCase()))
</script>

<template>
  <PanelCard class="dept-side" flush>
    <el-input v-model="text" :placeholder="t('findDept')" :aria-label="t('findDept')" :prefix-icon="icons.Search" clearable />
    <LoadState :loading :error @retry="reload">
      <el-tree
        ref="tree"
        :data="data?.items"
        :props="{ label: 'name' }"
        node-key="id"
        :current-node-key="chosen"
        :default-expanded-keys="[...(data?.items.map((dept) => dept.id) ?? []), ...(chosen ? [chosen] : [])]"
        :filter-node-method="(typed: string, dept: Model) => dept.name.toLowerCase().includes(typed)"
        :expand-on-click-node="false"
        :highlight-current="Boolean(chosen)"
        @node-click="(dept: Model) => (chosen = dept.id === chosen ? undefined : dept.id)"
      />
    </LoadState>
  </PanelCard>
</template>

<style scoped>
.dept-side .el-input {
  width: calc(100% - 24px);
  margin: 10px 12px;
}
.el-tree {
  --el-tree-node-content-height: 30px;
  max-height: 70vh;
  padding: 0 6px 8px;
  overflow: auto;
  font-size: inherit;
}
@media (width <= 900px) {
  .el-tree {
    max-height: 130px;
  }
}
</style>
