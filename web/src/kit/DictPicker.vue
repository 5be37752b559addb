<script setup lang="ts">
import { useDict } from './choices'

const props = defineProps<{ name: string }>()
const model = defineModel<string | string[]>()
const choices = useDict(props.name)
</script>

<template>
  <el-select v-model="model" filterable clearable>
    <el-option v-for="choice in choices" :key="String(choice.value)" v-bind="choice" />
  </el-select>
</template>
