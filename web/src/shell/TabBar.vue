<script setup lang="ts">
import { useTemplateRef, watch } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { AppIcon, IconButton } from '@/kit'
import t from './shell.messages'
import { useTabs, type Tab } from './tabs'

const tabs = useTabs()
const route = useRoute()
const router = useRouter()
const titleOf = (tab: Tab) => tabs.trailOf(tab.path).at(-1)

async function close(tab: Tab) {
  const index = tabs.open.indexOf(tab)
  const neighbour = tabs.open[index + 1] ?? tabs.open[index - 1]
  if (!neighbour) return
  if (tab.path === route.path) await router.push(neighbour.fullPath)
  tabs.open = tabs.open.filter((other) => other.path !== tab.path)
}

const list = useTemplateRef('list')
watch(
  // A page may name its tab late, and the tab then grows.
  [() => route.path, () => tabs.find(route.path)?.title],
  () => list.value?.querySelector('.current')?.scrollIntoView({ block: 'nearest', inline: 'nearest' }),
  { flush: 'post' },
)
</script>

<template>
  <nav class="tab-bar" :aria-label="t('openTabs')">
    <ul ref="list">
      <li
        v-for="tab in tabs.open"
        :key="tab.path"
        :class="{ current: tab.path === route.path }"
        @click.middle.prevent="close(tab)"
      >
        <RouterLink :to="tab.fullPath">{{ titleOf(tab) }}</RouterLink>
        <button v-if="tabs.open.length > 1" :aria-label="t('closeTab', { title: titleOf(tab) })" @click="close(tab)">
          <AppIcon name="Close" />
        </button>
      </li>
    </ul>
    <IconButton
      v-if="tabs.open.length > 1"
      icon="CircleClose"
      :label="t('closeOthers')"
      @click="tabs.open = tabs.open.filter((tab) => tab.path === route.path)"
    />
  </nav>
</template>

<style scoped>
.tab-bar {
  display: flex;
  align-items: center;
  padding: 0 8px;
  border-bottom: 1px solid var(--line);
  background: var(--surface);
}
ul {
  display: flex;
  flex: 1;
  margin: 0;
  padding: 0;
  overflow-x: auto;
  list-style: none;
  scrollbar-width: none;
}
li {
  display: flex;
  align-items: center;
  color: var(--muted);
  white-space: nowrap;
}
li.current {
  box-shadow: inset 0 -2px var(--el-color-primary);
  color: var(--text);
}
a {
  padding: 7px 10px;
  color: inherit;
  text-decoration: none;
}
li:hover {
  color: var(--text);
}
li > button {
  display: flex;
  margin: 0 4px 0 -6px;
  padding: 4px;
  border: 0;
  border-radius: 4px;
  background: none;
  color: var(--muted);
  font-size: 11px;
  cursor: pointer;
}
li > button:hover {
  background: var(--el-fill-color);
}
</style>
