<script setup lang="ts">
import {
  api,
  can,
  common,
  display,
  FactList,
  FieldForm,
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

const datums = [
  { value: 'wgs84', label: 'WGS-84' },
  { value: 'gcj02', label: 'GCJ-02' },
]
const sections: { name: 'general' | 'map' | 'keeping'; note?: string; fields: Field[] }[] = [
  {
    name: 'general',
    fields: [
      { key: 'title', label: t('title'), required: true, max: 40 },
      { key: 'timeZone', label: t('timeZone'), required: true, options: zones, free: true, help: t('timeZoneHelp') },
    ],
  },
  {
    name: 'map',
    fields: [
      {
        key: 'mapTileUrl',
        label: t('mapTileUrl'),
        help: t('tilesHelp'),
        placeholder: 'https://tiles.example.com/{z}/{x}/{y}.png',
      },
      { key: 'mapDatum', label: t('mapDatum'), required: true, options: datums, half: true },
      { key: 'mapAttribution', label: t('mapAttribution'), max: 200, half: true },
    ],
  },
  {
    name: 'keeping',
    note: t('keepingHelp'),
    fields: (['operationLogDays', 'loginLogDays', 'errorLogDays', 'fileDays'] as const).map((key) => ({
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

const factsOf = (fields: Field[], values: Model) => fields.map(({ key, label }) => ({ label, value: values[key] }))

async function submit(body: Model) {
  data.value = await api.patch('/settings', { body })
  // The page's security policy names the tile server, and a browser reads it only when the page loads.
  if (data.value.mapTileUrl !== display.mapTileUrl) return location.reload()
  await loadDisplay()
  notifyDone(common('saved'))
}
</script>

<template>
  <LoadState :loading :error @retry="reload">
    <div v-if="data" class="panels">
      <PanelCard v-for="{ name, note, fields } in sections" :key="name" :title="t(name)">
        <template v-if="name === 'map' && can('setting:edit')" #actions><TilePicker /></template>
        <FieldForm v-if="can('setting:edit')" :key="JSON.stringify(factsOf(fields, data))" :fields :row="data" :submit>
          <template v-if="note" #after>
            <p class="muted">{{ note }}</p>
          </template>
        </FieldForm>
        <FactList v-else :facts="factsOf(fields, data)" />
      </PanelCard>
    </div>
  </LoadState>
</template>
