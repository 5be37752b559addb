<script setup lang="ts" generic="Row">
import { computed } from 'vue'
import IconButton from './IconButton.vue'
import t from './kit.messages'
import type { Action } from './table'

/** The first `inline` actions are buttons; the rest wait in a menu. */
const props = defineProps<{ actions: readonly Action<Row>[]; row: Row; inline: number }>()
defineEmits<{ run: [action: Action<Row>] }>()
const offered = computed(() => props.actions.filter((action) => action.show?.(props.row) ?? true))
</script>

<template>
  <div class="row-actions">
    <el-button
      v-for="action in offered.slice(0, inline)"
      :key="action.label"
      link
      :type="action.confirm ? 'danger' : 'primary'"
      @click="$emit('run', action)"
    >
      {{ action.label }}
    </el-button>
    <el-dropdown v-if="offered.length > inline" trigger="click" :persistent="false">
      <IconButton icon="MoreFilled" :label="t('more')" size="small" />
      <template #dropdown>
        <el-dropdown-menu>
          <el-dropdown-item
            v-for="action in offered.slice(inline)"
            :key="action.label"
            :class="{ danger: action.confirm }"
            @click="$emit('run', action)"
          >
            {{ action.label }}
          </el-dropdown-item>
        </el-dropdown-menu>
      </template>
    </el-dropdown>
  </div>
</template>

<style>
.row-actions {
  display: flex;
  align-items: center;
  justify-content: end;
  gap: 8px;
}
.row-actions .el-button + .el-button {
  margin: 0;
}
.el-dropdown-menu__item.danger {
  color: var(--el-color-danger);
}
</style>
