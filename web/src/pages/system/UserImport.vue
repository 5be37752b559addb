<script setup lang="ts">
import { ref, shallowRef, watch } from 'vue'
import {
  ActionButton,
  AppDialog,
  common,
  encodingField,
  FieldInput,
  saveFile,
  SheetFaults,
  SheetPicker,
  upload,
  type Schema,
} from '@/kit'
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
  <AppDialog v-model="open" :title="t('importTitle')" width="680">
    <div class="stack">
      <SheetPicker v-model="file" />
      <small class="muted">
        {{ t('rules') }}
        <el-button link type="primary" size="small" @click="saveTemplate">{{ t('template') }}</el-button>
      </small>
      <el-form label-position="top">
        <el-form-item :label="encodings.label"><FieldInput v-model="encoding" :input="encodings" /></el-form-item>
      </el-form>
      <el-alert
        v-if="result && !result.errors.length"
        type="success"
        :title="t('imported', { ...result })"
        :closable="false"
        show-icon
      />
      <SheetFaults v-if="result" :errors="result.errors" :ignored="result.ignoredColumns" />
    </div>
    <template #footer>
      <el-button @click="open = false">{{ common('close') }}</el-button>
      <ActionButton type="primary" :disabled="!file" :run>{{ t('import') }}</ActionButton>
    </template>
  </AppDialog>
</template>
