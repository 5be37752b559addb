<script setup lang="ts">
import { computed, ref } from 'vue'
import PickerFooter from './PickerFooter.vue'
import { useDeptName, useDeptTree } from './choices'
import { branchesOf } from './tree'

defineProps<{ multiple?: boolean }>()
const model = defineModel<number | number[] | null>()
const { data, loading, error } = useDeptTree()
const nameOf = useDeptName()

const mostShown = 60
const typed = ref('')
const found = computed(() => branchesOf(data.value ?? []).filter(({ node }) => node.name.toLowerCase().includes(typed.value)))
/** Of too many, the one of that very name and then the highest in the tree. */
const shown = computed(() => {
  const rank = ({ node, depth }: (typeof found.value)[number]) => (node.name.toLowerCase() === typed.value ? -1 : depth)
  const highest = new Set(found.value.toSorted((a, b) => rank(a) - rank(b)).slice(0, mostShown))
  return found.value.filter((branch) => highest.has(branch))
})
</script>

<template>
  <el-select
    :model-value="model || undefined"
    :multiple
    :loading
    :no-data-text="error?.message"
    :filter-method="(text: string) => (typed = text.trim().toLowerCase())"
    :persistent="false"
    :reserve-keyword="false"
    default-first-option
    filterable
    clearable
    @update:model-value="model = $event"
  >
    <template #label="{ value }">{{ nameOf(value) ?? value }}</template>
    <el-option v-for="{ node, depth, parent } in shown" :key="node.id" :value="node.id" :label="node.name">
      <span :style="{ marginLeft: typed ? undefined : `${16 * depth}px` }">{{ node.name }}</span>
      <small v-if="typed && parent" class="muted">{{ ` · ${parent.node.name}` }}</small>
    </el-option>
    <template v-if="found.length > shown.length" #footer><PickerFooter :shown="shown.length" :all="found.length" /></template>
  </el-select>
</template>
