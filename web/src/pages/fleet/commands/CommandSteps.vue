<script setup lang="ts">
import { computed } from 'vue'
import { formatTime } from '@/kit'
import t from './commands.messages'
import { outcomeOf, paramsOf, statusTag, type Command } from './commands'

/** A command's way, with the time of each step. Steps that it never took stay hollow. */
const { command } = defineProps<{ command: Command }>()

const steps = computed(() => {
  const end = statusTag(command)
  const last = { label: command.endedAt ? end.text : t('answer'), at: command.endedAt, tone: end.tone }
  if (command.status === 'refused') return [last]
  return [
    { label: t('status.queued'), at: command.createdAt, tone: 'primary' },
    { label: t('status.sent'), at: command.sentAt, tone: 'primary' },
    { label: t('status.delivered'), at: command.deliveredAt, tone: 'primary' },
    last,
  ]
})
</script>

<template>
  <div>
    <ol class="command-steps">
      <li
        v-for="step in steps"
        :key="step.label"
        :class="{ taken: step.at }"
        :style="{ '--tone': `var(--el-color-${step.tone})` }"
      >
        <span>{{ step.label }}</span>
        <small v-if="step.at" class="muted">{{ formatTime(step.at) }}</small>
      </li>
    </ol>
    <p v-if="paramsOf(command)" class="command-outcome code muted">{{ paramsOf(command) }}</p>
    <p v-if="outcomeOf(command)" class="command-outcome">{{ outcomeOf(command) }}</p>
  </div>
</template>

<style>
.command-steps {
  display: grid;
  grid-template-columns: repeat(4, minmax(0, 1fr));
  gap: 6px;
  margin: 0;
  padding: 0;
  list-style: none;
}
.command-steps li {
  display: grid;
  align-content: start;
  padding-top: 6px;
  border-top: 4px solid var(--line);
  color: var(--muted);
  transition: border-color 0.3s;
}
.command-steps li.taken {
  border-color: var(--tone);
  color: inherit;
}
.command-outcome {
  margin: 8px 0 0;
  overflow-wrap: anywhere;
}
</style>
