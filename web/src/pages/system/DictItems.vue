<script setup lang="ts">
import { IconButton, icons, type Schema } from '@/kit'
import t from './dicts.messages'

/** A dictionary's entries, in the order in which they are offered. */
const items = defineModel<Schema<'SettingDictItem'>[]>({ required: true })
const parts = ['value', 'label', 'labelZh'] as const

const moveUp = (index: number) => items.value.splice(index - 1, 0, ...items.value.splice(index, 1))
</script>

<template>
  <div class="dict-items">
    <div v-for="(item, index) in items" :key="index" class="dict-item">
      <el-input
        v-for="part in parts"
        :key="part"
        v-model="item[part]"
        :placeholder="t(part)"
        :aria-label="t(part)"
        maxlength="64"
      />
      <IconButton icon="Top" :label="t('up')" :disabled="index === 0" @click="moveUp(index)" />
      <IconButton icon="Delete" :label="t('remove')" @click="items.splice(index, 1)" />
    </div>
    <el-button :icon="icons.Plus" @click="items.push({ value: '', label: '' })">{{ t('addItem') }}</el-button>
  </div>
</template>

<style scoped>
.dict-items {
  width: 100%;
}
.dict-item {
  display: flex;
  gap: 4px;
  margin-bottom: 6px;
}
</style>
