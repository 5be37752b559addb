<script setup lang="ts">
import { ref, shallowRef, watch } from 'vue'
import { ActionButton, common, encodingField, FieldInput, saveFile, SheetPicker, upload, type Schema } from '@/kit'
import t from './users.messages'

const open = defineModel<boolean>({ required: true })
const emit = defineEmits<{ imported: [] }>()

const file = shallowRef<File>()
const encoding = ref<string>()
const result = shallowRef<Schema<'OrgImportResult'>>()
watch([open, file], () => (result.value = undefined))

const encodings = encodingField()

async function run() {
  if (!file.value) return
  result.value = await upload('/users/import', file.value, { query: { encoding: encoding.value } })
  emit('imported')
}

const saveTemplate = () =>
  saveFile(new Blob(['\ufeffusername,nickname,password,dept,roles,posts,phone,email,enabled\r\n']), 'users.csv')
</script>

<template>
  <el-dialog v-model="open" :title="t('importTitle')" width="680" :close-on-click-modal="false" append-to-body align-center>
    <div class="stack">
      <SheetPicker v-model="file" :prompt="t('drop')" />
      <small class="muted">
        {{ t('rules') }}
        <el-button link type="primary" size="small" @click="saveTemplate">{{ t('template') }}</el-button>
      </small>
      <el-form label-position="top">
        <el-form-item :label="encodings.label"><FieldInput v-model="encoding" :input="encodings" /></el-form-item>
      </el-form>
      <template v-if="result?.errors.length">
        <el-alert type="error" :title="t('failed', { n: result.errors.length })" :closable="false" show-icon />
        <el-table :data="result.errors.slice(0, 100)" max-height="240" size="small">
          <el-table-column prop="row" :label="t('row')" width="64" />
          <el-table-column prop="column" :label="t('column')" min-width="90" />
          <el-table-column prop="message" :label="t('cause')" min-width="320" />
        </el-table>
      </template>
      <el-alert v-else-if="result" type="success" :title="t('imported', { ...result })" :closable="false" show-icon />
      <small v-if="result?.ignoredColumns.length" class="muted">
        {{ t('ignored', { names: result.ignoredColumns.join(', ') }) }}
      </small>
    </div>
    <template #footer>
      <el-button @click="open = false">{{ common('close') }}</el-button>
      <ActionButton type="primary" :disabled="!file" :run>{{ t('import') }}</ActionButton>
    </template>
  </el-dialog>
</template>
