import { common } from '@/kit/common.messages'
import { apiUrl, type Query } from './client'
import { send } from './send'

/** Saves a reply as a file, under the name that the server gives it. Unlike a link, it reports a refusal. */
export async function download(path: string, query?: Query, method = 'GET'): Promise<void> {
  const response = await send(new Request(apiUrl(path, query), { method }))
  const disposition = response.headers.get('Content-Disposition') ?? ''
  const encoded = /filename\*=utf-8''([^;]+)/i.exec(disposition)?.[1]
  const name = encoded ? decodeURIComponent(encoded) : /filename="?([^";]+)/.exec(disposition)?.[1]
  saveFile(await response.blob(), name ?? 'download')
}

export function saveFile(content: Blob, name: string): void {
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(content), download: name })
  link.click()
  URL.revokeObjectURL(link.href)
}

/** Sends a file, or a part of one, as the whole body of a request, and returns the JSON reply. */
export async function upload<Reply>(
  path: string,
  body: Blob,
  { query, method = 'POST', signal }: { query?: Query; method?: string; signal?: AbortSignal } = {},
): Promise<Reply> {
  // A browser refuses to send a file that was saved again, as it is after mending a row, and would blame the network.
  await body
    .slice(0, 1)
    .text()
    .catch(() => Promise.reject(new Error(common('fileChanged'))))
  const headers = { 'Content-Type': 'application/octet-stream' }
  const response = await send(new Request(apiUrl(path, query), { method, body, headers, signal }))
  return (response.status === 204 ? undefined : await response.json()) as Reply
}
