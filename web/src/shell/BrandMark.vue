<script setup lang="ts">
import { display } from '@/kit'
</script>

<template>
  <div class="brand-mark">
    <img src="/icon.svg" alt="" width="26" height="26" />
    <span>{{ display.title }}</span>
  </div>
</template>

<style>
.brand-mark {
  display: flex;
  align-items: center;
  gap: 10px;
  font-size: 16px;
  font-weight: 600;
  letter-spacing: -0.02em;
  line-height: 1.15;
}
</style>
