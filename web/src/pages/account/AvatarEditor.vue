<script setup lang="ts">
import { ActionButton, api, attempt, common, upload, useSession } from '@/kit'
import t from './account.messages'

const session = useSession()
const side = 384

/** The browser turns a photo upright and shrinks it, so any picture that it can show will do. */
async function shrink(file: File): Promise<Blob> {
  const picture = await createImageBitmap(file).catch(() => Promise.reject(new Error(t('notAPicture'))))
  const scale = side / Math.min(picture.width, picture.height)
  const [width, height] = [picture.width * scale, picture.height * scale]
  const canvas = new OffscreenCanvas(side, side)
  canvas.getContext('2d')?.drawImage(picture, (side - width) / 2, (side - height) / 2, width, height)
  return canvas.convertToBlob()
}

async function set(file?: File) {
  if (file) await upload('/account/avatar', await shrink(file), { method: 'PUT' })
  else await api.delete('/account/avatar')
  await session.load()
}
</script>

<template>
  <div class="avatar-editor">
    <el-avatar :size="88" :src="session.avatar">
      {{ session.initial }}
    </el-avatar>
    <strong>{{ session.user?.username }}</strong>
    <div class="row">
      <el-upload
        accept="image/*"
        :auto-upload="false"
        :show-file-list="false"
        :on-change="(chosen) => attempt(() => set(chosen.raw), common('saved'))"
      >
        <el-button size="small" tabindex="-1">{{ t('changePicture') }}</el-button>
      </el-upload>
      <ActionButton v-if="session.user?.avatarAt" size="small" :run="() => set()">{{ t('removePicture') }}</ActionButton>
    </div>
  </div>
</template>

<style scoped>
.avatar-editor {
  display: grid;
  justify-items: center;
  gap: 8px;
  overflow-wrap: anywhere;
}
.el-avatar {
  --el-avatar-bg-color: var(--el-color-primary-light-8);
  color: var(--el-color-primary);
  font-size: 34px;
}
strong {
  font-size: 16px;
}
</style>
