import { ElMessageBox } from 'element-plus'
import {
  createRouter,
  createWebHistory,
  isNavigationFailure,
  NavigationFailureType,
  START_LOCATION,
  type RouteComponent,
  type RouteRecordRaw,
} from 'vue-router'
import { login } from '@/api/send'
import { notifyProblem, useSession } from '@/kit'
import { destination, stateOf } from '@/kit/urlState'
import AppShell from '@/shell/AppShell.vue'
import NotFound from '@/shell/NotFound.vue'
import SignIn from '@/shell/SignIn.vue'
import { menuPages } from '@/shell/menus'

// pages/fleet/vehicles/[vin].vue is /fleet/vehicles/:vin. A capitalised file is a component, not a page.
const pages = Object.entries(import.meta.glob<RouteComponent>(['./pages/**/*.vue', '!**/[A-Z]*.vue'])).map(
  ([file, component]): RouteRecordRaw => ({
    path: file.slice('./pages'.length, -'.vue'.length).replace(/\[(\w+)\]/g, ':$1'),
    component,
    props: true,
  }),
)

export const router = createRouter({
  history: createWebHistory(),
  routes: [
    { path: '/sign-in', component: SignIn },
    { path: '/wall', component: () => import('@/screen/WallDisplay.vue') },
    {
      path: '/',
      component: AppShell,
      meta: { signedIn: true },
      children: [...pages, { path: ':rest(.*)*', component: NotFound }],
    },
  ],
})

router.beforeEach(async (to, from) => {
  const session = useSession()
  Object.assign(destination, { path: to.path, query: stateOf(to.query) })
  if (from === START_LOCATION && !to.redirectedFrom && (to.meta.signedIn || to.path === '/sign-in')) await session.resume()
  if (to.meta.signedIn && !session.user) return { path: '/sign-in', query: to.path === '/' ? {} : { next: to.fullPath } }
  if (to.path === '/sign-in' && session.user) return to.query.next?.toString() ?? '/'
  if (to.path === '/') return menuPages(session.menus)[0]?.path ?? '/account'
  return true
})

router.afterEach((to, _, failure) => {
  // A navigation that a newer one has cancelled leaves the destination to that one.
  if (destination.path !== to.path || isNavigationFailure(failure, NavigationFailureType.cancelled)) return
  const { path, query } = router.currentRoute.value
  Object.assign(destination, { path, query: stateOf(query) })
})

// A question would stay over the next page, or over the sign-in, and could still be answered.
router.afterEach((to, from, failure) => !failure && to.path !== from.path && ElMessageBox.close())

// After an upgrade the files of the pages that were not yet opened are gone; a full load finds the new ones.
router.onError((error, to, from) => (from === START_LOCATION ? notifyProblem(error) : location.assign(to.fullPath)))

login.onEnded = (reason) => useSession().end(reason.message)
