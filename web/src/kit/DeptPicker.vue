<script setup lang="ts">
import { computed } from 'vue'
import { useDeptTree } from './choices'

defineProps<{ multiple?: boolean }>()
const model = defineModel<number | number[] | null>()
const { data, loading, error } = useDeptTree()
const roots = computed(() => data.value?.map((dept) => dept.id))
</script>

<template>
  <!-- check-strictly: ticking all children must not tick their parent, which would widen a scope. -->
  <el-tree-select
    :model-value="model || undefined"
    :data="data"
    :props="{ label: 'name' }"
    node-key="id"
    :default-expanded-keys="roots"
    :multiple
    :show-checkbox="multiple"
    :loading
    :no-data-text="error?.message"
    check-strictly
    check-on-click-node
    filterable
    clearable
    @update:model-value="model = $event"
  />
</template>
