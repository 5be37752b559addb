<script setup lang="ts">
import { useDropZone } from '@vueuse/core'
import { computed, useTemplateRef } from 'vue'
import {
  ActionButton,
  api,
  apiUrl,
  can,
  common,
  DataTable,
  formatBytes,
  icons,
  PanelCard,
  useLoad,
  type Column,
  type Filter,
  type Schema,
} from '@/kit'
import t from './files.messages'
import { useUploads } from './uploads'

const columns: Column<Schema<'FilesFile'>>[] = [
  { key: 'name', label: common('name'), sortable: true, width: 280 },
  { key: 'size', label: t('size'), kind: 'bytes', sortable: true },
  { key: 'username', label: t('uploader'), sortable: true },
  { key: 'createdAt', label: common('createdAt'), kind: 'time', sortable: true },
  { key: 'sha256', label: 'SHA-256', kind: 'code', hidden: true, width: 480 },
]
const filters: Filter[] = [
  { key: 'deptId', label: common('dept'), type: 'dept' },
  { key: 'period', label: common('createdAt'), type: 'period' },
]

const table = useTemplateRef<{ reload: () => unknown }>('table')
const { data: open, reload } = useLoad(async () => (can('file:add') ? api.get('/uploads') : undefined))
const { transfers, add, start, forget } = useUploads(() => void Promise.all([reload(), table.value?.reload()]))
const unfinished = computed(() => open.value?.items.filter(({ id }) => !transfers.some((transfer) => transfer.id === id)) ?? [])
const discard = (id: number) => api.delete('/uploads/{id}', { params: { path: { id } } })

const picker = useTemplateRef('picker')
function chosen() {
  if (!picker.value?.files) return
  add(picker.value.files)
  picker.value.value = ''
}
useDropZone(useTemplateRef('page'), (files) => can('file:add') && add(files ?? []))
</script>

<template>
  <div ref="page" class="stack">
    <PanelCard v-if="transfers.length || unfinished.length">
      <div v-for="(transfer, index) in transfers" :key="index" class="row transfer">
        <strong>{{ transfer.file.name }}</strong>
        <el-progress :percentage="transfer.percent" :status="transfer.error ? 'exception' : undefined" />
        <template v-if="transfer.error">
          <span role="alert">{{ transfer.error }}</span>
          <el-button size="small" @click="start(transfer)">{{ common('retry') }}</el-button>
        </template>
        <el-button size="small" @click="forget(transfer)">{{ common('cancel') }}</el-button>
      </div>
      <div v-for="upload in unfinished" :key="upload.id" class="row transfer">
        <strong>{{ upload.name }}</strong>
        <el-progress :percentage="Math.floor(100 - (100 * upload.missing.length) / (upload.chunks || 1))" />
        <span class="muted">{{ t('unfinished') }}</span>
        <ActionButton size="small" :run="() => discard(upload.id)" @done="reload">{{ t('discard') }}</ActionButton>
      </div>
    </PanelCard>
    <DataTable ref="table" path="/files" resource="file" :columns :filters :empty-text="t('none')">
      <template v-if="can('file:add')" #toolbar>
        <small v-if="open" class="muted">{{ t('limit', { size: formatBytes(open.maxSize) }) }}</small>
        <input ref="picker" type="file" multiple hidden @change="chosen" />
        <el-button type="primary" :icon="icons.Upload" @click="picker?.click()">{{ t('upload') }}</el-button>
      </template>
      <!-- A link, so that the browser streams a large file to disk. -->
      <template #cell-name="{ row }">
        <a :href="apiUrl(`/files/${row.id}/content`)" :title="t('download')" download>{{ row.name }}</a>
      </template>
    </DataTable>
  </div>
</template>

<style scoped>
.transfer {
  padding: 4px 0;
  overflow-wrap: anywhere;
}
.transfer .el-progress {
  flex: 1 1 160px;
}
</style>
