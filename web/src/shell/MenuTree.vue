<script setup lang="ts">
import { AppIcon, flatten } from '@/kit'
import type { Menu } from '@/kit/session'
import { menuTitle } from './menus'
import { useTabs } from './tabs'

/** Plain links and <details>, which work by keyboard and with the middle button as they are. */
const props = defineProps<{ menus: readonly Menu[]; current?: string }>()
const tabs = useTabs()
const holdsCurrent = (menu: Menu) => flatten([menu]).some((entry) => entry.path === props.current)
/** Opened from the start, since it holds the daily work. */
const firstGroup = () => props.menus.find((menu) => menu.children?.length)
</script>

<template>
  <ul class="menu-tree">
    <li v-for="menu in menus" :key="menu.id">
      <details v-if="menu.children?.length" :open="holdsCurrent(menu) || menu === firstGroup()">
        <summary>
          <AppIcon :name="menu.icon" />
          <span>{{ menuTitle(menu) }}</span>
          <AppIcon name="ArrowRight" class="arrow" />
        </summary>
        <MenuTree :menus="menu.children" :current />
      </details>
      <RouterLink
        v-else-if="menu.path?.startsWith('/')"
        :to="tabs.find(menu.path)?.fullPath ?? menu.path"
        :class="{ current: menu.path === current }"
      >
        <AppIcon :name="menu.icon" />
        <span>{{ menuTitle(menu) }}</span>
      </RouterLink>
      <a v-else-if="/^https?:\/\//.test(menu.path ?? '')" :href="menu.path" target="_blank" rel="noopener noreferrer">
        <AppIcon :name="menu.icon" />
        <span>{{ menuTitle(menu) }}</span>
        <AppIcon name="TopRight" class="arrow" />
      </a>
    </li>
  </ul>
</template>

<style>
.menu-tree {
  margin: 0;
  padding: 0;
  list-style: none;
}
.menu-tree .menu-tree {
  margin: 0 0 6px 17px;
  padding-left: 6px;
  border-left: 1px solid #ffffff17;
}
.menu-tree :is(a, summary) {
  display: flex;
  align-items: center;
  gap: 10px;
  margin-bottom: 1px;
  padding: 6px 10px;
  border-radius: 6px;
  color: inherit;
  text-decoration: none;
  cursor: pointer;
}
.menu-tree :is(a, summary):hover {
  background: #ffffff0f;
  color: #fff;
}
.menu-tree a.current {
  background: #35c2b426;
  color: #7fe3d8;
  font-weight: 500;
}
.menu-tree span {
  flex: 1;
}
.menu-tree .el-icon {
  font-size: 15px;
}
.menu-tree .arrow {
  font-size: 11px;
  opacity: 0.6;
}
.menu-tree [open] > summary > .arrow {
  rotate: 90deg;
}
</style>
