<script setup lang="ts">
import { ref, watch } from 'vue'
import IconButton from './IconButton.vue'
import { common } from './common.messages'
import { icons } from './icons'
import t from './kit.messages'

const model = defineModel<Record<string, string>>()
const pairs = ref(Object.entries(model.value ?? {}))
watch(pairs, () => (model.value = Object.fromEntries(pairs.value.filter(([name]) => name))), { deep: true })
</script>

<template>
  <div class="pairs-input">
    <div v-for="(pair, index) in pairs" :key="index">
      <el-input v-model.trim="pair[0]" :placeholder="t('pairName')" :aria-label="t('pairName')" />
      <el-input v-model="pair[1]" :placeholder="t('pairValue')" :aria-label="t('pairValue')" />
      <IconButton icon="Close" :label="common('delete')" @click="pairs.splice(index, 1)" />
    </div>
    <el-button :icon="icons.Plus" size="small" @click="pairs.push(['', ''])">{{ common('add') }}</el-button>
  </div>
</template>

<style>
.pairs-input {
  display: grid;
  justify-items: start;
  gap: 6px;
  width: 100%;
}
.pairs-input > div {
  display: grid;
  grid-template-columns: 1fr 1fr auto;
  gap: 6px;
  width: 100%;
}
</style>
