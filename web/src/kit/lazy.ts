import { defineAsyncComponent, h, type Component } from 'vue'
import LoadState from './LoadState.vue'
import t from './kit.messages'

/** What stands for an input meanwhile, where a skeleton would push the form about. */
export const blankInput = () => h('span', { 'aria-busy': true })
const skeleton = () => h(LoadState, { loading: true })

/** A component whose script is fetched when it is first shown. After an upgrade that file is gone, and only a full load helps. */
export const lazy = <Loaded extends Component>(loader: () => Promise<{ default: Loaded }>, placeholder = skeleton) =>
  defineAsyncComponent<Loaded>({
    loader,
    delay: 0,
    loadingComponent: placeholder,
    errorComponent: () => h(LoadState, { error: new Error(t('partMissing')), onRetry: () => location.reload() }),
  })
