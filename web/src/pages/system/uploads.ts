import { reactive } from 'vue'
import { api, asProblem, notifyDone, upload } from '@/kit'
import t from './files.messages'

export interface Transfer {
  file: File
  /** The server's upload, once it has one. */
  id?: number
  percent: number
  error?: string
  stop?: AbortController
}

/** Sends files in chunks, one file at a time. The server knows a file again by its name, size and time of change. */
export function useUploads(onChange: () => void) {
  const transfers = reactive<Transfer[]>([])
  let queue = Promise.resolve()

  async function send(transfer: Transfer, signal: AbortSignal) {
    const { file } = transfer
    signal.throwIfAborted()
    const body = { name: file.name, size: file.size, fingerprint: String(file.lastModified) }
    const { id, missing, chunks, chunkSize } = await api.post('/uploads', { body })
    transfer.id = id
    for (const [done, number] of missing.entries()) {
      transfer.percent = Math.floor((100 * (chunks - missing.length + done)) / chunks)
      const chunk = file.slice(number * chunkSize, (number + 1) * chunkSize)
      await upload(`/uploads/${id}/chunks/${number}`, chunk, { method: 'PUT', signal })
    }
    transfer.percent = 100
    await api.post('/uploads/{id}/complete', { params: { path: { id } } })
    forget(transfer)
    notifyDone(t('uploaded', { name: file.name }))
  }

  function start(transfer: Transfer) {
    const { signal } = (transfer.stop = new AbortController())
    transfer.error = undefined
    queue = queue
      .then(() => send(transfer, signal))
      .catch((error: unknown) => void (transfer.error = asProblem(error).message))
      .then(onChange)
  }

  function forget(transfer: Transfer) {
    transfer.stop?.abort()
    if (transfers.includes(transfer)) transfers.splice(transfers.indexOf(transfer), 1)
  }

  function add(files: Iterable<File>) {
    for (const file of files) {
      const transfer = reactive<Transfer>({ file, percent: 0 })
      transfers.push(transfer)
      start(transfer)
    }
  }

  return { transfers, add, start, forget }
}
