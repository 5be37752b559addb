<script setup lang="ts">
import { computed, ref, shallowRef } from 'vue'
import {
  api,
  AppDrawer,
  common,
  DataTable,
  display,
  inLanguage,
  SigningSecret,
  useLoad,
  webhookFields,
  type Action,
  type Column,
  type Field,
  type Filter,
  type Schema,
} from '@/kit'
import JobRuns from './JobRuns.vue'
import SchedulePreview from './SchedulePreview.vue'
import t from './jobs.messages'
import { runTag } from './runStatus'
import { zones } from './zones'

type Job = Schema<'Job'>

const { data: tasks } = useLoad(() => api.get('/tasks'))
const taskOptions = computed(() => tasks.value?.items.map(({ name }) => ({ label: name, value: name })) ?? [])
function describe(name?: string) {
  const task = tasks.value?.items.find((known) => known.name === name)
  return task && inLanguage(task.description, task.descriptionZh)
}

const columns: Column<Job>[] = [
  { key: 'name', label: common('name'), sortable: true, width: 150 },
  { key: 'task', label: t('task'), text: (job) => describe(job.task) ?? job.task, sortable: true, width: 250, wrap: true },
  { key: 'cron', label: t('cron'), kind: 'code', width: 110 },
  { key: 'timeZone', label: t('timeZone'), hidden: true },
  {
    key: 'nextRunAt',
    label: t('nextRun'),
    kind: 'ago',
    tag: (job) => (job.enabled ? undefined : { text: t('paused'), tone: 'warning' }),
  },
  { key: 'lastRunAt', label: t('lastRun'), kind: 'ago', sortable: true },
  { key: 'lastStatus', label: t('lastStatus'), tag: (job) => runTag(job.lastStatus) },
]
const filters = computed<Filter[]>(() => [
  { key: 'task', label: t('task'), options: taskOptions.value },
  { key: 'enabled', label: common('enabled'), type: 'boolean' },
])
const fields = computed<Field[]>(() => [
  { key: 'name', label: common('name'), required: true, max: 64, half: true },
  { key: 'timeZone', label: t('timeZone'), required: true, options: zones, free: true, default: display.timeZone, half: true },
  { key: 'task', label: t('task'), required: true },
  { key: 'cron', label: t('cron'), required: true, help: t('cronHelp') },
  {
    key: 'timeoutSeconds',
    label: t('timeout'),
    type: 'number',
    required: true,
    default: 3600,
    min: 1,
    unit: t('seconds'),
    half: true,
  },
  { key: 'pauseOnFailure', label: t('pauseOnFailure'), type: 'switch', half: true },
  { key: 'notifyEmails', label: t('notifyEmails'), type: 'tags' },
  ...webhookFields(t('notifyUrl'), 'notifyUrl', 'notifySecret'),
])

const secret = ref<string>()
const watched = shallowRef<Job>()
const runsOpen = ref(false)
function showRuns(job: Job) {
  watched.value = job
  runsOpen.value = true
}

const at = (job: Job) => ({ params: { path: { id: job.id } } })
const enable = (enabled: boolean) => (job: Job) => api.patch('/jobs/{id}', { ...at(job), body: { enabled } })
const actions: Action<Job>[] = [
  { label: t('runs'), run: showRuns },
  { label: t('runNow'), permission: 'job:edit', run: (job) => api.post('/jobs/{id}/runs', at(job)).then(() => showRuns(job)) },
  { label: t('pause'), permission: 'job:edit', show: (job) => job.enabled, run: enable(false) },
  { label: t('resume'), permission: 'job:edit', show: (job) => !job.enabled, run: enable(true) },
]
</script>

<template>
  <div>
    <DataTable
      path="/jobs"
      resource="job"
      :noun="t('job')"
      :columns
      :filters
      :fields
      :actions
      :every="5000"
      :form-width="640"
      @saved="secret = $event.notifySecret"
    >
      <template #field-task="{ model }">
        <el-select v-model="model.task" placeholder=" " filterable>
          <el-option v-for="option in taskOptions" :key="option.value" v-bind="option" />
        </el-select>
        <small class="muted">{{ describe(model.task) }}</small>
      </template>
      <template #field-cron="{ model }">
        <el-input v-model="model.cron" class="code" placeholder="30 3 * * *" />
        <SchedulePreview v-if="model.cron" :cron="model.cron" :time-zone="model.timeZone" />
      </template>
    </DataTable>
    <SigningSecret v-model="secret" />
    <AppDrawer v-model="runsOpen" :title="t('runsOf', { name: watched?.name })" :width="1000">
      <JobRuns v-if="watched" :job-id="watched.id" />
    </AppDrawer>
  </div>
</template>
