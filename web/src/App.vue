<script setup lang="ts">
import en from 'element-plus/es/locale/lang/en'
import zh from 'element-plus/es/locale/lang/zh-cn'
import { language } from '@/kit'
</script>

<template>
  <!-- A change of language builds the pages anew, so they need not watch it, and fetches the server's texts again. -->
  <el-config-provider :locale="language === 'zh' ? zh : en">
    <RouterView :key="language" />
  </el-config-provider>
</template>
