<script setup lang="ts">
import { useTemplateRef } from 'vue'
import { api, display, FormDialog, IconButton, type Field, type Model } from '@/kit'
import t from './map.messages'

const presets = {
  bundled: { mapTileUrl: '', mapDatum: 'wgs84', mapAttribution: '' },
  osm: {
    mapTileUrl: 'https://tile.openstreetmap.org/{z}/{x}/{y}.png',
    mapDatum: 'wgs84',
    mapAttribution: '© OpenStreetMap contributors',
  },
  amap: {
    mapTileUrl: 'https://webrd01.is.autonavi.com/appmaptile?lang=zh_cn&size=1&scale=1&style=8&x={x}&y={y}&z={z}',
    mapDatum: 'gcj02',
    mapAttribution: '© 高德地图',
  },
} as const
const names = ['bundled', 'osm', 'amap'] as const

const custom = (model: Model) => model.preset === 'custom'
const fields: Field[] = [
  {
    key: 'preset',
    label: t('preset'),
    required: true,
    help: t('tilesHelp'),
    options: [...names, 'custom' as const].map((value) => ({ value, label: t(value) })),
  },
  {
    key: 'mapTileUrl',
    label: t('url'),
    help: t('urlHelp'),
    required: true,
    show: custom,
    placeholder: 'https://tiles.example.com/{z}/{x}/{y}.png',
  },
  {
    key: 'mapDatum',
    label: t('datum'),
    required: true,
    show: custom,
    help: t('datumHelp'),
    options: [
      { value: 'wgs84', label: 'WGS-84' },
      { value: 'gcj02', label: 'GCJ-02' },
    ],
  },
  { key: 'mapAttribution', label: t('attribution'), show: custom },
]

const dialog = useTemplateRef('dialog')
const open = () =>
  dialog.value?.add({ ...display, preset: names.find((name) => presets[name].mapTileUrl === display.mapTileUrl) ?? 'custom' })

async function submit(_: Model, __: unknown, model: Model) {
  const { mapTileUrl, mapDatum, mapAttribution } = custom(model) ? model : presets[model.preset as keyof typeof presets]
  await api.patch('/settings', { body: { mapTileUrl, mapDatum, mapAttribution } })
  // The page's security policy names the tile server, and a browser reads it only when the page loads.
  location.reload()
}
</script>

<template>
  <slot :open><IconButton icon="Picture" :label="t('tiles')" @click="open" /></slot>
  <FormDialog ref="dialog" :title="t('tiles')" :fields :submit :width="480" />
</template>
