<script setup lang="ts">
import { formatNumber, SheetFaults, StatTile, type Schema } from '@/kit'
import t from './import.messages'

defineProps<{ result: Schema<'VehicleImport'> }>()
const counts = ['created', 'updated', 'unchanged', 'fleetsCreated'] as const
</script>

<template>
  <template v-if="result.state !== 'failed'">
    <el-alert type="success" :title="t(result.dryRun ? 'checked' : 'imported')" :closable="false" show-icon />
    <div class="tiles">
      <StatTile v-for="key in counts" :key :label="t(key)" :value="formatNumber(result[key])" />
    </div>
    <small v-if="result.nonStandard" class="muted">{{ t('nonStandard', { n: result.nonStandard }) }}</small>
  </template>
  <SheetFaults :errors="result.errors" :count="result.errorCount" :ignored="result.ignoredColumns" />
</template>
