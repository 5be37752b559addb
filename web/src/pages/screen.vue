<script setup lang="ts">
import { ref } from 'vue'
import { can, icons } from '@/kit'
import BigScreen from '@/screen/BigScreen.vue'
import WallLinks from '@/screen/WallLinks.vue'
import t from '@/screen/screen.messages'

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
  <el-drawer v-model="linking" :title="t('wallLinks')" size="700px" append-to-body destroy-on-close><WallLinks /></el-drawer>
</template>
