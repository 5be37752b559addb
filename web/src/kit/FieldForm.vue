<script setup lang="ts">
import { computed, nextTick, ref, useTemplateRef } from 'vue'
import FieldInput from './FieldInput.vue'
import { common } from './common.messages'
import { formBody, isBlank, mayUse, type Field, type Model } from './fields'
import { useFormErrors } from './formErrors'
import t from './kit.messages'

/** A form on a page; FormDialog puts the same in a dialog. With `row` it edits, and submits only what changed. */
const props = defineProps<{
  fields: readonly Field[]
  row?: object
  /** Values for a new record, beyond the fields' defaults. */
  initial?: object
  submit: (body: Model, model: Model) => unknown
  submitText?: string
}>()
const emit = defineEmits<{ saved: [reply: Model[string]] }>()
defineSlots<{ [name: string]: (props: { model: Model }) => unknown }>()

const defaults = Object.fromEntries(props.fields.map((field) => [field.key, field.default ?? (field.multiple ? [] : undefined)]))
const model = ref<Model>(JSON.parse(JSON.stringify(props.row ?? { ...defaults, ...props.initial })))
const shown = computed(() =>
  props.fields.filter(
    (field) => mayUse(field) && field.only !== (props.row ? 'add' : 'edit') && (field.show?.(model.value) ?? true),
  ),
)
const errors = useFormErrors()
const busy = ref(false)
const root = useTemplateRef('root')

async function save() {
  if (busy.value) return
  errors.clear()
  const missing = shown.value.filter((field) => field.required && isBlank(model.value[field.key]))
  for (const field of missing) errors.byField.value[field.key] = t('required')
  if (!missing.length) {
    busy.value = true
    try {
      emit('saved', await props.submit(formBody(shown.value, model.value, props.row), model.value))
    } catch (error) {
      errors.show(
        error,
        shown.value.map((field) => field.key),
      )
    }
    busy.value = false
  }
  await nextTick()
  root.value?.querySelector<HTMLElement>('.is-error :is(input, textarea)')?.focus()
}
</script>

<template>
  <div ref="root">
    <el-form class="field-form" label-position="top" novalidate @submit.prevent="save">
      <slot name="before" :model />
      <el-form-item
        v-for="field in shown"
        :key="field.key"
        :label="field.label"
        :class="{ half: field.half, 'is-required': field.required, 'is-error': errors.byField.value[field.key] }"
      >
        <slot :name="`field-${field.key}`" :model>
          <FieldInput
            v-model="model[field.key]"
            :input="field"
            :disabled="Boolean(row && field.fixed)"
            @update:model-value="errors.byField.value[field.key] = undefined"
          />
        </slot>
        <small v-if="errors.byField.value[field.key]" class="field-error" role="alert">
          {{ errors.byField.value[field.key] }}
        </small>
        <small v-if="field.help" class="muted">{{ field.help }}</small>
      </el-form-item>
      <slot name="after" :model />
      <el-alert v-if="errors.general.value" type="error" :title="errors.general.value" :closable="false" show-icon />
      <footer>
        <slot name="buttons" :model />
        <el-button type="primary" native-type="submit" :loading="busy">{{ submitText ?? common('save') }}</el-button>
      </footer>
    </el-form>
  </div>
</template>

<style>
.field-form {
  display: grid;
  grid-template-columns: repeat(2, minmax(0, 1fr));
  gap: 14px 16px;
}
.field-form > * {
  grid-column: 1 / -1;
  margin: 0;
}
.field-form .el-form-item {
  margin: 0;
}
.field-form .el-form-item .el-form-item__label {
  margin-bottom: 4px;
}
.field-form .el-form-item__content > :is(small, .el-input-number, .el-date-editor) {
  width: 100%;
}
.field-form .el-form-item__content > small {
  margin-top: 4px;
  line-height: 1.4;
}

.field-form > footer {
  display: flex;
  justify-content: end;
  padding-top: 4px;
}
@media (width > 600px) {
  .field-form > .half {
    grid-column: auto;
  }
}
</style>
