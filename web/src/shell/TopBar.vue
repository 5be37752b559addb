<script setup lang="ts">
import { ref } from 'vue'
import AlarmBell from '@/alarms/AlarmBell.vue'
import { AppIcon, attempt, can, IconButton, useSession } from '@/kit'
import FindPalette from './FindPalette.vue'
import LookSwitches from './LookSwitches.vue'
import t from './shell.messages'

defineProps<{ trail: string[] }>()
const menuOpen = defineModel<boolean>('menuOpen', { required: true })
const session = useSession()
const finding = ref(false)
</script>

<template>
  <header class="top-bar">
    <IconButton :icon="menuOpen ? 'Fold' : 'Expand'" :label="t('menu')" :aria-expanded="menuOpen" @click="menuOpen = !menuOpen" />
    <div class="trail">
      <span v-for="title in trail.slice(0, -1)" :key="title" class="muted wide-only">{{ title }}</span>
      <h1>{{ trail.at(-1) }}</h1>
    </div>
    <button class="find" :aria-label="t('find')" @click="finding = true">
      <AppIcon name="Search" />
      <span class="wide-only">{{ t('find') }}</span>
      <kbd class="wide-only">Ctrl K</kbd>
    </button>
    <AlarmBell v-if="can('alarm:list')" />
    <LookSwitches />
    <el-dropdown trigger="click">
      <el-button text class="user" :aria-label="session.name">
        <el-avatar :size="24" :src="session.avatar">{{ session.initial }}</el-avatar>
        <span class="wide-only">{{ session.name }}</span>
      </el-button>
      <template #dropdown>
        <el-dropdown-menu>
          <el-dropdown-item @click="$router.push('/account')">{{ t('account') }}</el-dropdown-item>
          <el-dropdown-item divided @click="attempt(session.signOut)">{{ t('signOut') }}</el-dropdown-item>
        </el-dropdown-menu>
      </template>
    </el-dropdown>
    <FindPalette v-model="finding" />
  </header>
</template>

<style scoped>
.top-bar {
  display: flex;
  align-items: center;
  gap: 6px;
  height: 48px;
  padding: 0 8px;
  background: var(--surface);
}
.trail {
  display: flex;
  flex: 1;
  align-items: baseline;
  min-width: 0;
  white-space: nowrap;
}
.trail > span::after {
  content: '/';
  margin: 0 8px;
  opacity: 0.5;
}
h1 {
  margin: 0;
  overflow: hidden;
  font-size: 15px;
  font-weight: 600;
  text-overflow: ellipsis;
}
.find {
  display: flex;
  align-items: center;
  gap: 8px;
  height: 30px;
  padding: 0 8px;
  border: 0;
  border-radius: 6px;
  background: var(--el-fill-color);
  color: var(--muted);
  font-size: inherit;
  cursor: pointer;
}
kbd {
  margin-left: 20px;
  padding: 0 5px;
  border: 1px solid var(--edge);
  border-radius: 4px;
  font: inherit;
  font-size: 11px;
}
.user {
  padding: 0 6px;
}
.user .wide-only {
  margin-left: 8px;
}
.el-avatar {
  background: var(--el-color-primary);
  color: var(--on-tone);
  font-size: 12px;
}
@media (width <= 900px) {
  .wide-only {
    display: none;
  }
}
</style>
