<script setup lang="ts" generic="Row extends object">
import { ref, shallowRef, useTemplateRef } from 'vue'
import AppDialog from './AppDialog.vue'
import FieldForm from './FieldForm.vue'
import { common } from './common.messages'
import { notifyDone } from './feedback'
import type { Field, Model } from './fields'

/** The one form dialog. Open it with `add(initial?)`, or with `edit(row)` to submit only what changed. */
const props = defineProps<{
  title: string
  fields: readonly Field[]
  /** Sends the body. `row` is the one being edited; `model` holds every value, also those of `initial`. */
  submit: (body: Model, row: Row | undefined, model: Model) => unknown
  submitText?: string
  /** What to say once it has worked; "" says nothing. */
  done?: string
  width?: number
}>()
const emit = defineEmits<{ saved: [reply: Model[string], row: Row | undefined] }>()
const slots = defineSlots<{ [name: string]: (props: { model: Model }) => unknown }>()

const open = ref(false)
const opening = shallowRef<{ count: number; row?: Row; initial?: object }>({ count: 0 })
const body = useTemplateRef('body')

function show(values: { row?: Row; initial?: object }) {
  opening.value = { count: opening.value.count + 1, ...values }
  open.value = true
}

function save(changes: Model, model: Model) {
  const { row } = opening.value
  return row && !Object.keys(changes).length ? row : props.submit(changes, row, model)
}

function saved(reply: unknown) {
  open.value = false
  if (props.done !== '') notifyDone(props.done ?? common('saved'))
  emit('saved', reply, opening.value.row)
}

function focusFirst() {
  if (!body.value?.contains(document.activeElement)) body.value?.querySelector<HTMLElement>('.el-input__inner:enabled')?.focus()
}

defineExpose({ add: (initial?: object) => show({ initial }), edit: (row: Row) => show({ row }) })
</script>

<template>
  <AppDialog v-model="open" :title :width="width ?? 560" @opened="focusFirst">
    <div ref="body">
      <FieldForm
        :key="opening.count"
        :fields
        :row="opening.row"
        :initial="opening.initial"
        :submit="save"
        :submit-text
        @saved="saved"
      >
        <template v-for="(_, name) in slots" #[name]="scope"><slot :name v-bind="scope" /></template>
        <template #buttons>
          <el-button @click="open = false">{{ common('cancel') }}</el-button>
        </template>
      </FieldForm>
    </div>
  </AppDialog>
</template>
