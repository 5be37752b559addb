<script setup lang="ts">
import {
  api,
  can,
  common,
  FactList,
  FieldForm,
  icons,
  loadDisplay,
  LoadState,
  notifyDone,
  PanelCard,
  useLoad,
  type Field,
  type Model,
} from '@/kit'
import TilePicker from '@/map/TilePicker.vue'
import t from './settings.messages'
import { zones } from './zones'

const { data, loading, error, reload } = useLoad(() => api.get('/settings'))

const sections: { name: 'general' | 'keeping'; note?: string; fields: Field[] }[] = [
  {
    name: 'general',
    fields: [
      { key: 'title', label: t('title'), required: true, max: 40 },
      { key: 'timeZone', label: t('timeZone'), required: true, options: zones, free: true, help: t('timeZoneHelp') },
    ],
  },

  {
    name: 'keeping',
    note: t('keepingHelp'),
    fields: (['operationLogDays', 'loginLogDays', 'errorLogDays', 'fileDays', 'alarmDays'] as const).map((key) => ({
      key,
      label: t(key),
      type: 'number',
      required: true,
      min: 0,
      unit: t('days'),
      half: true,
    })),
  },
]

const tileFields = (['mapTileUrl', 'mapDatum', 'mapAttribution'] as const).map((key) => ({ key, label: t(key) }))
const factsOf = (fields: Field[], values: Model) => fields.map(({ key, label }) => ({ label, value: values[key] }))

async function submit(body: Model) {
  data.value = await api.patch('/settings', { body })

  await loadDisplay()
  notifyDone(common('saved'))
}
</script>

<template>
  <LoadState :loading :error @retry="reload">
    <div v-if="data" class="panels">
      <PanelCard v-for="{ name, note, fields } in sections" :key="name" :title="t(name)">
        <FieldForm v-if="can('setting:edit')" :key="JSON.stringify(factsOf(fields, data))" :fields :row="data" :submit>
          <template v-if="note" #after>
            <p class="muted">{{ note }}</p>
          </template>
        </FieldForm>
        <FactList v-else :facts="factsOf(fields, data)" />
      </PanelCard>
      <PanelCard :title="t('map')">
        <template v-if="can('setting:edit')" #actions>
          <TilePicker v-slot="{ open }">
            <el-button size="small" :icon="icons.Edit" @click="open">{{ common('edit') }}</el-button>
          </TilePicker>
        </template>
        <FactList v-if="data.mapTileUrl" :facts="factsOf(tileFields, data)" :style="{ '--fact-width': '100%' }" />
        <p class="muted">{{ t(data.mapTileUrl ? 'tilesPublic' : 'noTiles') }}</p>
      </PanelCard>
    </div>
  </LoadState>
</template>
