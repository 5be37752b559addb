<script setup lang="ts">
import { api, useLoad } from '@/kit'

const { data, error } = useLoad(() => api.get('/health'), { every: 15_000 })
</script>

<template>
  <div class="health-banner">
    <el-alert v-if="error" type="error" :title="error.message" :closable="false" show-icon />
    <template v-else>
      <el-alert
        v-for="problem in data?.problems"
        :key="problem.code"
        type="warning"
        :title="problem.detail"
        :closable="false"
        show-icon
      />
    </template>
  </div>
</template>

<style>
.health-banner .el-alert {
  border-radius: 0;
}
</style>
