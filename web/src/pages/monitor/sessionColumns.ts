import type { Column, Schema } from '@/kit'
import t from './online.messages'

export type Session = Schema<'AuthSession'>

/** What the online list and the personal page both show of a login. */
export const sessionColumns = (): Column<Session>[] => [
  { key: 'address', label: t('address'), kind: 'code', width: 120 },
  {
    key: 'browser',
    label: t('browser'),
    width: 190,
    text: ({ browser, current }) => (current ? t('current', { browser }) : browser),
  },
  { key: 'createdAt', label: t('signedInAt'), kind: 'ago', sortable: true },
  { key: 'lastSeenAt', label: t('lastSeenAt'), kind: 'ago', sortable: true },
]
