<script setup lang="ts">
import { computed, ref } from 'vue'
import { apiUrl, CopyText, StatusTag, type Tone } from '@/kit'
import ShapeFields from './ShapeFields.vue'
import t from './messages'
import { curlOf, type Content, type Operation, type Shape, type Shapes } from './openapi'

const { operation, shapes } = defineProps<{ operation: Operation; shapes: Shapes }>()
const open = ref(false)
const tones: Record<string, Tone> = { GET: 'primary', POST: 'success', DELETE: 'danger' }

const parameters = computed<Shape>(() => ({
  required: operation.parameters?.filter(({ required }) => required).map(({ name }) => name),
  properties: Object.fromEntries(
    operation.parameters?.map(({ name, schema, description }) => [name, { description, ...schema }]) ?? [],
  ),
}))
const partOf = (title: string, content: Content = {}) => ({
  title,
  types: Object.keys(content).join(', '),
  shape: Object.values(content)[0]?.schema ?? {},
})
const inputs = computed(() => [
  ...(operation.parameters?.length ? [{ title: t('parameters'), types: '', shape: parameters.value }] : []),
  ...(operation.requestBody ? [partOf(t('body'), operation.requestBody.content)] : []),
])
const outputs = computed(() =>
  Object.entries(operation.responses).map(([status, { content }]) =>
    partOf(status === 'default' ? t('problem') : t('reply', { status }), content),
  ),
)
const curl = computed(() => curlOf(operation, location.origin + apiUrl(''), shapes))
</script>

<template>
  <details class="operation" @toggle="open = ($event.target as HTMLDetailsElement).open">
    <summary class="row">
      <span class="method">
        <StatusTag :tone="tones[operation.method] ?? 'warning'">{{ operation.method }}</StatusTag>
      </span>
      <strong class="code">{{ operation.path }}</strong>
      <span class="muted">{{ operation.summary }}</span>
      <span class="access code muted">{{ t.of(operation['x-access']) }}</span>
    </summary>
    <div v-if="open" class="stack operation-body">
      <div v-if="operation.description">{{ operation.description }}</div>
      <CopyText :text="curl" />
      <div class="panels">
        <div v-for="(parts, side) in [inputs, outputs].filter(({ length }) => length)" :key="side" class="stack">
          <section v-for="part in parts" :key="part.title">
            <h3>
              {{ part.title }}
              <small class="muted">{{ part.types }}</small>
            </h3>
            <ShapeFields :shape="part.shape" :shapes :input="parts === inputs" />
          </section>
        </div>
      </div>
    </div>
  </details>
</template>

<style scoped>
.operation {
  border-top: 1px solid var(--line);
}
summary {
  padding: 7px 14px;
  cursor: pointer;
  overflow-wrap: anywhere;
}
summary:hover,
.operation[open] > summary {
  background: var(--el-fill-color-lighter);
}
.method {
  width: 72px;
}
.access {
  margin-left: auto;
}
.operation-body {
  padding: 12px 14px 16px;
}
h3 {
  margin: 0 0 4px;
  font-size: 13px;
}
h3 small {
  font-weight: 400;
}
</style>
