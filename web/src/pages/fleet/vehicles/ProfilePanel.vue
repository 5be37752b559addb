<script setup lang="ts">
import { computed, useTemplateRef } from 'vue'
import {
  api,
  can,
  common,
  FactList,
  formatDate,
  formatTime,
  FormDialog,
  icons,
  LoadState,
  now,
  PanelCard,
  StatusTag,
  useDeptName,
  useDict,
  useLoad,
} from '@/kit'
import type { Choice, Model, Schema } from '@/kit'
import t from '../vehicles.messages'
import { labelsText, vehicleFields } from './fields'

const { vin } = defineProps<{ vin: string }>()
const emit = defineEmits<{ changed: [] }>()
const { data: vehicle, error, loading, reload } = useLoad(() => api.get('/vehicles/{vin}', { params: { path: { vin } } }))
const dialog = useTemplateRef<{ edit: (row: Schema<'VehicleView'>) => void }>('dialog')
const deptName = useDeptName()
const [models, plans] = [useDict('vehicle_model'), useDict('plan')]
const labelOf = (choices: Choice[], value: string) => choices.find((choice) => choice.value === value)?.label ?? value

const end = (at?: string) => at && (new Date(at) < now.value ? t('ended', { date: formatDate(at) }) : formatDate(at))
const facts = computed(() => {
  const v = vehicle.value
  if (!v) return []
  return [
    { label: common('plate'), value: v.plate },
    { label: t('model'), value: labelOf(models.value, v.model) },
    { label: common('fleet'), value: v.fleetName },
    { label: common('dept'), value: deptName(v.deptId) },
    { label: t('ownerName'), value: v.ownerName },
    { label: t('ownerPhone'), value: v.ownerPhone, code: true },
    { label: t('deviceSn'), value: v.deviceSn, code: true },
    { label: t('iccid'), value: v.iccid, code: true },
    { label: t('plan'), value: labelOf(plans.value, v.plan) },
    { label: t('planExpiresAt'), value: end(v.planExpiresAt) },
    { label: t('insuranceExpiresAt'), value: end(v.insuranceExpiresAt) },
    { label: t('labels'), value: labelsText(v.labels) },
    { label: common('createdAt'), value: formatTime(v.createdAt) },
  ]
})

const submit = (body: Model) => api.patch('/vehicles/{vin}', { params: { path: { vin } }, body })

function saved() {
  void reload()
  emit('changed')
}
</script>

<template>
  <PanelCard :title="t('profile')">
    <template #actions>
      <StatusTag v-if="vehicle && !vehicle.enabled" tone="danger">{{ common('disabled') }}</StatusTag>
      <el-button v-if="vehicle && can('vehicle:edit')" size="small" :icon="icons.Edit" @click="dialog?.edit(vehicle)">
        {{ common('edit') }}
      </el-button>
    </template>
    <LoadState :loading :error @retry="reload">
      <div class="stack profile">
        <FactList :facts />
        <small v-for="warning in vehicle?.warnings" :key="warning" class="muted">{{ vehicle?.vin }}: {{ warning }}</small>
      </div>
    </LoadState>
    <FormDialog ref="dialog" :title="t('editVehicle', { vin })" :fields="vehicleFields()" :submit :width="640" @saved="saved" />
  </PanelCard>
</template>

<style scoped>
.profile {
  --fact-width: 160px;
}
</style>
