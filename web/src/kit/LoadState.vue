<script setup lang="ts">
import EmptyState from './EmptyState.vue'
import { common } from './common.messages'

/** Shows its slot once there is something to show, and until then that it is loading, has failed or is empty. */
defineProps<{ loading?: boolean; error?: Error; empty?: boolean; emptyText?: string }>()
defineEmits<{ retry: [] }>()
</script>

<template>
  <el-skeleton v-if="loading" :rows="3" animated aria-busy="true" />
  <EmptyState v-else-if="error" icon="Warning" :text="error.message" role="alert">
    <el-button @click="$emit('retry')">{{ common('retry') }}</el-button>
  </EmptyState>
  <EmptyState v-else-if="empty" :text="emptyText" />
  <slot v-else />
</template>
