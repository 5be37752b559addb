// The parts of an OpenAPI document that the reference shows.

export interface Shape {
  $ref?: string
  type?: string | string[]
  format?: string
  description?: string
  properties?: Record<string, Shape>
  required?: string[]
  items?: Shape
  additionalProperties?: Shape | boolean
  enum?: unknown[]
  default?: unknown
  minimum?: number
  maximum?: number
  maxLength?: number
  maxItems?: number
}

export type Shapes = Record<string, Shape>
export type Content = Record<string, { schema: Shape }>

interface Declared {
  operationId: string
  summary: string
  description?: string
  tags: string[]
  'x-access': string
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema: Shape }[]
  requestBody?: { content: Content }
  responses: Record<string, { content?: Content }>
}

export type Operation = Declared & { method: string; path: string }

export interface Document {
  paths: Record<string, Record<string, Declared>>
  components: { schemas: Shapes }
}

export const operationsOf = (document: Document): Operation[] =>
  Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, declared]) => ({ ...declared, path, method: method.toUpperCase() })),
  )

const nameOf = (shape: Shape) => shape.$ref?.split('/').pop()
const resolve = (shape: Shape, shapes: Shapes): Shape => shapes[nameOf(shape) ?? ''] ?? shape

/** The object that a shape is, or is a list or map of. */
export function objectIn(shape: Shape, shapes: Shapes): Shape {
  const own = resolve(shape, shapes)
  const inner = own.items ?? (typeof own.additionalProperties === 'object' ? own.additionalProperties : undefined)
  return inner && !own.properties ? objectIn(inner, shapes) : own
}

export function typeText(shape: Shape): string {
  if (shape.items) return `${typeText(shape.items)}[]`
  if (shape.enum) return shape.enum.map((value) => JSON.stringify(value)).join(' | ')
  return nameOf(shape) ?? (shape.format === 'date-time' ? shape.format : [shape.type ?? 'any'].flat().join(' | '))
}

export const limitsText = (shape: Shape): string =>
  (['default', 'minimum', 'maximum', 'maxLength', 'maxItems'] as const)
    .flatMap((limit) => (shape[limit] === undefined ? [] : `${limit} ${shape[limit]}`))
    .join(', ')

/** A value with only the required fields. */
function example(referred: Shape, shapes: Shapes): unknown {
  const shape = resolve(referred, shapes)
  if (shape.default !== undefined || shape.enum) return shape.default ?? shape.enum?.[0]
  if (shape.format === 'date-time') return new Date().toISOString()
  const fields = (shape.required ?? []).map((name) => [name, example(shape.properties?.[name] ?? {}, shapes)])
  const byType: Record<string, unknown> = {
    string: '…',
    integer: shape.minimum ?? 1,
    number: shape.minimum ?? 1,
    boolean: true,
    array: [],
  }
  return byType[[shape.type].flat()[0] ?? ''] ?? Object.fromEntries(fields)
}

/** A command line in which the parameters are shell variables. */
export function curlOf(operation: Operation, base: string, shapes: Shapes): string {
  const variable = (name: string) => `$${name.replace(/\W/g, '').toUpperCase()}`
  const needed = operation.parameters?.filter((parameter) => parameter.in === 'query' && parameter.required) ?? []
  const query = needed.map(({ name }) => `${name}=${variable(name)}`).join('&')
  const path = operation.path.replace(/\{\w+\}/g, variable)
  const lines = [`curl ${operation.method === 'GET' ? '' : `-X ${operation.method} `}"${base}${path}${query && `?${query}`}"`]
  if (operation['x-access'] !== 'anyone') lines.push('-H "Authorization: Bearer $TOKEN"')
  const [type, body] = Object.entries(operation.requestBody?.content ?? {})[0] ?? []
  if (body) {
    const data =
      body.schema.format === 'binary' ? '--data-binary "@$FILE"' : `-d '${JSON.stringify(example(body.schema, shapes))}'`
    lines.push(`-H "Content-Type: ${type}"`, data)
  }
  if (operation.responses['200']?.content?.['application/octet-stream']) lines.push('-OJ')
  return lines.join(' \\\n  ')
}
