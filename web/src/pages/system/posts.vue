<script setup lang="ts">
import { useRouter } from 'vue-router'
import { common, DataTable, type Action, type Column, type Field, type Schema } from '@/kit'
import t from './organisation.messages'

const router = useRouter()
const columns: Column<Schema<'Post'>>[] = [
  { key: 'name', label: common('name'), sortable: true },
  { key: 'sort', label: t('order'), kind: 'number', sortable: true },
  { key: 'enabled', label: common('status'), kind: 'enabled' },
  { key: 'createdAt', label: common('createdAt'), kind: 'time', sortable: true },
]
const fields: Field[] = [
  { key: 'name', label: common('name'), required: true, max: 64 },
  { key: 'sort', label: t('order'), type: 'number', default: 0, cleared: 0, half: true },
  { key: 'enabled', label: common('enabled'), type: 'switch', default: true, half: true },
]
const actions: Action<Schema<'Post'>>[] = [
  { label: t('users'), permission: 'user:list', run: (post) => void router.push(`/system/users?postId=${post.id}`) },
]
</script>

<template>
  <DataTable path="/posts" resource="post" :noun="t('post')" :columns :fields :actions :empty-text="t('noPosts')" />
</template>
