<script setup lang="ts">
import { computed } from 'vue'
import DeptPicker from './DeptPicker.vue'
import DictPicker from './DictPicker.vue'
import ListPicker from './ListPicker.vue'
import PairsInput from './PairsInput.vue'
import { common } from './common.messages'
import type { Input, Model } from './fields'
import { blankInput, lazy } from './lazy'

const DatePicker = lazy(() => import('./DatePicker.vue'), blankInput)

/** The control that an input's description calls for. */
const { input } = defineProps<{ input: Input }>()
const model = defineModel<Model[string]>()

const yesOrNo = [
  { label: common('yes'), value: true },
  { label: common('no'), value: false },
]
const options = computed(() => (input.type === 'boolean' ? yesOrNo : input.options))
const choice = computed(() => ({ multiple: input.multiple, placeholder: input.placeholder ?? ' ' }))
const vehicleName = (vehicle: Model) => (vehicle.plate ? `${vehicle.plate} · ${vehicle.vin}` : vehicle.vin)
</script>

<template>
  <el-select
    v-if="options"
    v-model="model"
    v-bind="choice"
    :allow-create="input.free"
    :filterable="input.free || options.length > 8"
    :persistent="options.length <= 20"
    clearable
  >
    <el-option v-for="option in options" :key="String(option.value)" v-bind="option" />
  </el-select>
  <DictPicker
    v-else-if="input.dict"
    v-model="model"
    v-bind="choice"
    :name="input.dict"
    :allow-create="input.free"
    default-first-option
  />
  <ListPicker v-else-if="input.from" v-model="model" v-bind="choice" :path="input.from" />
  <ListPicker v-else-if="input.type === 'fleet'" v-model="model" v-bind="choice" path="/fleets" />
  <ListPicker
    v-else-if="input.type === 'vehicle'"
    v-model="model"
    v-bind="choice"
    path="/vehicles"
    value-key="vin"
    :text="vehicleName"
  />
  <DeptPicker v-else-if="input.type === 'dept'" v-model="model" v-bind="choice" />
  <el-switch v-else-if="input.type === 'switch'" :model-value="Boolean(model)" @update:model-value="model = $event" />
  <PairsInput v-else-if="input.type === 'pairs'" v-model="model" />
  <el-input-tag v-else-if="input.type === 'tags'" v-model="model" :placeholder="input.placeholder" />
  <el-input-number
    v-else-if="input.type === 'number'"
    v-model="model"
    :min="input.min"
    :max="input.max"
    :placeholder="input.placeholder"
    :controls="false"
    align="left"
  >
    <template v-if="input.unit" #suffix>{{ input.unit }}</template>
  </el-input-number>
  <DatePicker
    v-else-if="input.type === 'date' || input.type === 'datetime'"
    v-model="model"
    :type="input.type"
    :placeholder="input.placeholder"
  />
  <el-input
    v-else
    v-model="model"
    :type="input.type"
    :rows="3"
    :maxlength="input.max"
    :placeholder="input.placeholder"
    :show-password="input.type === 'password'"
    :autocomplete="input.type === 'password' ? 'new-password' : 'off'"
  />
</template>
