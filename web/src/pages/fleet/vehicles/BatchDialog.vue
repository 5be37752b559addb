<script setup lang="ts">
import { ref, useTemplateRef } from 'vue'
import { api, common, FormDialog, type Field, type Model } from '@/kit'
import t from '../vehicles.messages'

/** Asks for one value to give to several vehicles. */
defineEmits<{ saved: [] }>()

const forms = {
  fleetId: { title: t('moveToFleet'), field: { label: common('fleet'), type: 'fleet', help: t('noFleetHelp') } },
  deptId: { title: t('moveToDept'), field: { label: common('dept'), type: 'dept', required: true } },
  labels: { title: t('addLabels'), field: { label: t('labels'), type: 'pairs', required: true } },
} satisfies Record<string, { title: string; field: Omit<Field, 'key'> }>

const key = ref<keyof typeof forms>('fleetId')
const vins = ref<string[]>([])
const dialog = useTemplateRef<{ add: () => void }>('dialog')

const submit = (body: Model) =>
  api.post('/vehicles/batch-update', { body: { vins: vins.value, [key.value]: body[key.value] ?? null } })

function open(field: keyof typeof forms, chosen: string[]) {
  key.value = field
  vins.value = chosen
  dialog.value?.add()
}

defineExpose({ open })
</script>

<template>
  <FormDialog
    ref="dialog"
    :title="`${forms[key].title} (${vins.length})`"
    :fields="[{ key, ...forms[key].field }]"
    :submit
    :width="440"
    @saved="$emit('saved')"
  />
</template>
