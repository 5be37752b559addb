<script setup lang="ts">
import { computed, ref, shallowRef, watch } from 'vue'
import {
  ActionButton,
  AppDialog,
  common,
  confirm,
  download,
  encodingField,
  FieldInput,
  formatNumber,
  SheetPicker,
  type Field,
} from '@/kit'
import ImportResult from './ImportResult.vue'
import t from './import.messages'
import { useImport } from './importRun'

const open = defineModel<boolean>({ required: true })
const emit = defineEmits<{ imported: [] }>()
const { result, problem, start, dismiss, downloadSecrets, busy, secretsWait } = useImport(() => emit('imported'))

const file = shallowRef<File>()
const choices = ref<Record<string, string | undefined>>({})
watch(file, dismiss)
const inputs: Field[] = [
  encodingField(),
  {
    key: 'dateOrder',
    label: t('dateOrder'),
    placeholder: t('fromFile'),
    options: (['dmy', 'mdy'] as const).map((value) => ({ value, label: t(value) })),
  },
  {
    key: 'existing',
    label: t('existing'),
    placeholder: t('update'),
    options: (['onlyNew', 'replaceSecrets', 'regenerateSecrets'] as const).map((value) => ({ value, label: t(value) })),
  },
]

async function run(dryRun: boolean) {
  const { existing, ...reading } = choices.value
  if (!file.value || (secretsWait.value && !(await confirm(t('askForget'))))) return
  if (!dryRun && existing?.endsWith('Secrets') && !(await confirm(t('askSecrets', { name: file.value.name }), t('start')))) return
  await start(file.value, { ...reading, ...(existing && { [existing]: true }), dryRun })
}

const progress = computed(() => {
  const now = result.value?.progress
  if (!now) return { text: t('uploading') }
  return {
    text: t(now.phase, { rows: formatNumber(now.rows), of: formatNumber(now.of) }),
    percent: now.of ? Math.floor((100 * now.rows) / now.of) : undefined,
  }
})
</script>

<template>
  <AppDialog v-model="open" :title="t('title')" width="760">
    <div class="stack">
      <SheetPicker v-model="file" :disabled="busy" />
      <small class="muted">
        {{ t('rules') }}
        <ActionButton link type="primary" size="small" :run="() => download('/vehicles/import/template', { format: 'xlsx' })">
          {{ t('template') }}
        </ActionButton>
      </small>
      <el-form class="choices" label-position="top" :disabled="busy">
        <el-form-item v-for="input in inputs" :key="input.key" :label="input.label">
          <FieldInput v-model="choices[input.key]" :input />
        </el-form-item>
      </el-form>
      <el-alert v-if="problem" type="error" :title="problem.message" :closable="false" show-icon />
      <div v-if="busy" role="status">
        <el-progress :percentage="progress.percent ?? 30" :indeterminate="progress.percent === undefined" :show-text="false" />
        <small class="muted">{{ progress.text }}</small>
      </div>
      <ImportResult v-else-if="result" :result />
      <el-alert v-if="secretsWait" type="warning" :title="t('secrets', { n: result?.secrets })" :closable="false" show-icon>
        <ActionButton type="primary" size="small" icon="Download" :run="downloadSecrets">{{ t('download') }}</ActionButton>
      </el-alert>
    </div>
    <template #footer>
      <el-button @click="open = false">{{ common('close') }}</el-button>
      <el-button :disabled="!file || busy" @click="run(true)">{{ t('check') }}</el-button>
      <el-button type="primary" :disabled="!file || busy" @click="run(false)">{{ t('start') }}</el-button>
    </template>
  </AppDialog>
</template>

<style scoped>
.choices {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(220px, 1fr));
  align-items: end;
  gap: 12px;
}
.choices .el-form-item {
  margin: 0;
}
</style>
