<script setup lang="ts">
import { computed, defineComponent, h, provide, shallowReactive, watch, type Component, type PropType, type VNode } from 'vue'
import { routeLocationKey, useRouter } from 'vue-router'
import { ownTab } from '@/kit/tab'
import { useTabs } from './tabs'

const current = useRouter().currentRoute
const tabs = useTabs()
const keeperName = (path: string) => `tab ${path}`

/** KeepAlive tells components apart by name, so each tab gets a wrapper of its own, which goes when the tab is closed. */
function makeKeeper(path: string) {
  return defineComponent({
    name: keeperName(path),
    props: { page: { type: Object as PropType<VNode>, required: true } },
    setup(props) {
      // A page behind another keeps seeing its own route, and so keeps its filters and parameters.
      const route = shallowReactive({ ...current.value })
      const inFront = computed(() => current.value.path === path)
      watch(current, (to) => inFront.value && Object.assign(route, to), { flush: 'sync' })
      provide(routeLocationKey, route)
      provide(ownTab, { inFront, setTitle: (title) => Object.assign(tabs.find(path) ?? {}, { title }) })
      return () => h('div', { class: 'page' }, [props.page])
    },
  })
}

const keepers = new Map<string, Component>()
function keeperOf(path: string) {
  if (!keepers.has(path)) keepers.set(path, makeKeeper(path))
  return keepers.get(path)
}
</script>

<template>
  <RouterView v-slot="{ Component: page, route }">
    <KeepAlive :include="tabs.open.map((tab) => keeperName(tab.path))">
      <component :is="keeperOf(route.path)" v-if="page" :key="route.path" :page />
    </KeepAlive>
  </RouterView>
</template>

<style>
.page {
  position: relative;
  height: 100%;
  padding: var(--gap);
  overflow: auto;
}
</style>
