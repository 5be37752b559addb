<script setup lang="ts">
import { dark, IconButton, language } from '@/kit'
import t from './shell.messages'
</script>

<template>
  <div class="look-switches">
    <el-button text @click="language = language === 'en' ? 'zh' : 'en'">{{ t('otherLanguage') }}</el-button>
    <IconButton :icon="dark ? 'Sunny' : 'Moon'" :label="t(dark ? 'lightTheme' : 'darkTheme')" @click="dark = !dark" />
  </div>
</template>

<style>
.look-switches {
  display: flex;
}
.look-switches > .el-button:first-child {
  padding: 0 8px;
}
</style>
