<script setup lang="ts">
import { computed, reactive } from 'vue'
import t from './messages'
import { limitsText, objectIn, typeText, type Shape, type Shapes } from './openapi'

/** An object's fields. A nested one is drawn only when it is opened, since a tree's type holds itself. */
const { shape, shapes } = defineProps<{ shape: Shape; shapes: Shapes; input?: boolean }>()
const object = computed(() => objectIn(shape, shapes))
const opened = reactive<Record<string, boolean>>({})
</script>

<template>
  <div v-for="(field, name) in object.properties" :key="name" class="shape-field">
    <div class="row">
      <strong class="code">{{ name }}</strong>
      <el-button
        v-if="objectIn(field, shapes).properties"
        link
        type="primary"
        :aria-expanded="Boolean(opened[name])"
        @click="opened[name] = !opened[name]"
      >
        <span class="code">{{ typeText(field) }} {{ opened[name] ? '▾' : '▸' }}</span>
      </el-button>
      <span v-else class="code muted">{{ typeText(field) }}</span>
      <small v-if="input && object.required?.includes(name)" class="required">{{ t('required') }}</small>
      <small class="muted">{{ limitsText(field) }}</small>
    </div>
    <div v-if="field.description">{{ field.description }}</div>
    <div v-if="opened[name]" class="nested"><ShapeFields :shape="field" :shapes :input /></div>
  </div>
</template>

<style scoped>
.shape-field {
  padding: 4px 0;
  border-top: 1px solid var(--line);
  overflow-wrap: anywhere;
}
.nested {
  margin: 4px 0 0 16px;
}
.required {
  color: var(--el-color-warning);
}
</style>
