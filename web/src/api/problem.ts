import { common } from '@/kit/common.messages'

export interface FieldProblem {
  field: string
  message: string
}

/** A failed request. Its message is the server's, already in the user's language; status 0 means no answer. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    readonly errors: FieldProblem[] = [],
    /** Seconds to wait, after a 429. */
    readonly retryAfter = 0,
  ) {
    super(detail)
  }

  /** Reads an RFC 9457 reply. A proxy in front of the server may answer with a page instead. */
  static async of(response: Response): Promise<Problem> {
    const body: { code?: string; detail?: string; errors?: FieldProblem[] } = await response.json().catch(() => ({}))
    const detail = body.detail ?? common('badAnswer', { status: response.status })
    return new Problem(response.status, body.code ?? 'unknown', detail, body.errors, Number(response.headers.get('Retry-After')))
  }

  /** Whether asking again, unchanged, can help. */
  get passing(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500
  }
}

export function asProblem(error: unknown): Problem {
  if (error instanceof Problem) return error
  return new Problem(0, 'unknown', error instanceof Error ? error.message : String(error))
}
