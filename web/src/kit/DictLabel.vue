<script setup lang="ts">
import { useDict } from './choices'

const props = defineProps<{ name: string; value: string }>()
const choices = useDict(props.name)
</script>

<template>{{ choices.find((choice) => choice.value === value)?.label ?? value }}</template>
