import createClient, { createQuerySerializer, type FetchResponse, type MaybeOptionalInit } from 'openapi-fetch'
import type { HttpMethod, PathsWithMethod, RequiredKeysOf } from 'openapi-typescript-helpers'
import type { components, paths } from './schema'
import { apiBase, send } from './send'

/** A named type of the OpenAPI document, such as Schema<'Post'>. */
export type Schema<Name extends keyof components['schemas']> = components['schemas'][Name]

export type Query = Record<string, unknown>

type Reply<Operation, Init> = NonNullable<FetchResponse<Operation & Record<string, unknown>, Init, `${string}/${string}`>['data']>

/** What GET of a path returns, such as Got<'/auth/me'>. */
export type Got<Path extends PathsWithMethod<paths, 'get'>> = Reply<paths[Path]['get'], object>

type Call<Method extends HttpMethod> = <
  Path extends PathsWithMethod<paths, Method>,
  Init extends MaybeOptionalInit<paths[Path], Method>,
>(
  path: Path,
  ...init: RequiredKeysOf<Init> extends never ? [Init?] : [Init]
) => Promise<Reply<paths[Path][Method], Init>>

const serialize = createQuerySerializer({ array: { style: 'form', explode: false } })
const queryText = (query: Query) => serialize(Object.fromEntries(Object.entries(query).filter(([, value]) => value !== '')))

const client = createClient({ baseUrl: apiBase, fetch: send, querySerializer: queryText })
const untyped = client.request as (method: HttpMethod, path: string, init?: object) => Promise<{ data?: unknown }>

function call<Method extends HttpMethod>(method: Method) {
  return (async (path: string, init?: object) => (await untyped(method, path, init)).data) as Call<Method>
}

/** The REST API, typed by its OpenAPI document. A call returns the reply's body or throws a Problem. */
export const api = { get: call('get'), post: call('post'), put: call('put'), patch: call('patch'), delete: call('delete') }

/** For components that are handed their path at run time. Pages use `api`. */
export async function request<Body>(method: HttpMethod, path: string, { query, body }: { query?: Query; body?: object } = {}) {
  return (await untyped(method, path, { params: { query }, body })).data as Body
}

export function apiUrl(path: string, query: Query = {}): string {
  const text = queryText(query)
  return apiBase + path + (text && `?${text}`)
}
