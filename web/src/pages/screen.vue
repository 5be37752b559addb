<script setup lang="ts">
import { ref } from 'vue'
import { AppDrawer, can, icons, lazy } from '@/kit'
import BigScreen from '@/screen/BigScreen.vue'
import t from '@/screen/screen.messages'

const WallLinks = lazy(() => import('@/screen/WallLinks.vue'))

const linking = ref(false)
</script>

<template>
  <BigScreen>
    <template #tools>
      <el-button v-if="can('token:list') && can('screen:view')" text :icon="icons.Monitor" @click="linking = true">
        {{ t('wallLinks') }}
      </el-button>
    </template>
  </BigScreen>
  <AppDrawer v-model="linking" :title="t('wallLinks')" :width="700"><WallLinks /></AppDrawer>
</template>
