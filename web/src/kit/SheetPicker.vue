<script setup lang="ts">
import AppIcon from './AppIcon.vue'
import { formatBytes } from './format'
import t from './kit.messages'

/** Takes a CSV or XLSX file, dropped or chosen. Sending it is the page's job. */
const file = defineModel<File>()
</script>

<template>
  <el-upload
    drag
    accept=".csv,.tsv,.txt,.xlsx"
    :auto-upload="false"
    :show-file-list="false"
    :on-change="(chosen) => (file = chosen.raw)"
  >
    <div class="row">
      <AppIcon :name="file ? 'Document' : 'UploadFilled'" />
      {{ file ? `${file.name} · ${formatBytes(file.size)}` : t('dropSheet') }}
    </div>
  </el-upload>
</template>

<style scoped>
:deep(.el-upload-dragger) {
  padding: 24px 12px;
}
.row {
  justify-content: center;
  overflow-wrap: anywhere;
}
</style>
