<script setup lang="ts">
import { computed, defineComponent, h, onActivated, onUnmounted, provide, ref, shallowReactive, watch, type Component, type PropType, type VNode } from 'vue'
import { routeLocationKey, useRouter } from 'vue-router'
import { ownTab } from '@/kit/tab'
import { useTabs } from './tabs'

const current = useRouter().currentRoute
const tabs = useTabs()
const keepers = new Map<string, Component>()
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

      // A browser forgets how far an element was scrolled once it leaves the document.
      const frame = ref<HTMLElement>()
      let scrolled = 0
      const onScroll = () => (scrolled = frame.value?.scrollTop ?? 0)
      onActivated(() => frame.value?.scrollTo(0, scrolled))
      onUnmounted(() => keepers.delete(path))
      return () => h('div', { ref: frame, class: 'page', onScroll }, [props.page])
    },
  })
}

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
