<script setup lang="ts">
import AppDialog from './AppDialog.vue'
import CopyText from './CopyText.vue'
import t from './kit.messages'

/** Shows the secret that the server made for a webhook, and forgets it on closing. */
const secret = defineModel<string>()
</script>

<template>
  <AppDialog :model-value="Boolean(secret)" :title="t('signingSecret')" :width="480" @update:model-value="secret = undefined">
    <p>{{ t('secretOnce') }}</p>
    <CopyText v-if="secret" :text="secret" />
  </AppDialog>
</template>
