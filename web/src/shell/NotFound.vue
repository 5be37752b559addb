<script setup lang="ts">
import { EmptyState } from '@/kit'
import t from './shell.messages'
</script>

<template>
  <EmptyState class="fill" icon="Compass" :text="t('notFound')">
    <RouterLink to="/">{{ t('home') }}</RouterLink>
  </EmptyState>
</template>
