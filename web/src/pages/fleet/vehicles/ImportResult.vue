<script setup lang="ts">
import { formatNumber, StatTile, type Schema } from '@/kit'
import t from './import.messages'

defineProps<{ result: Schema<'VehicleImport'> }>()
const counts = ['created', 'updated', 'unchanged', 'fleetsCreated'] as const
</script>

<template>
  <template v-if="result.state === 'failed'">
    <el-alert type="error" :title="t('failed', { n: result.errorCount })" :closable="false" show-icon />
    <el-table :data="result.errors" max-height="260" size="small">
      <el-table-column :label="t('row')" width="64">
        <template #default="{ row }">{{ row.row || '' }}</template>
      </el-table-column>
      <el-table-column prop="column" :label="t('column')" min-width="80" />
      <el-table-column prop="message" :label="t('cause')" min-width="180" />
    </el-table>
    <small v-if="result.errorCount > result.errors.length" class="muted">
      {{ t('firstErrors', { n: result.errors.length }) }}
    </small>
  </template>
  <template v-else>
    <el-alert type="success" :title="t(result.dryRun ? 'checked' : 'imported')" :closable="false" show-icon />
    <div class="tiles">
      <StatTile v-for="key in counts" :key :label="t(key)" :value="formatNumber(result[key])" />
    </div>
    <small v-if="result.nonStandard" class="muted">{{ t('nonStandard', { n: result.nonStandard }) }}</small>
  </template>
  <el-alert
    v-if="result.ignoredColumns.length"
    :title="t('ignored', { names: result.ignoredColumns.join(', ') })"
    :closable="false"
    show-icon
  />
</template>
