// Runs in every page of a browser test. Each function returns something falsy until it has found what it looks for.
window.finder = (() => {
  const seen = (element) => element.checkVisibility({ visibilityProperty: true }) && element.getClientRects().length > 0
  const all = (selector, root = document) => [...root.querySelectorAll(selector)].filter(seen)
  const textOf = (element) => element.textContent.trim().replace(/\s+/g, ' ')

  const idle = () => all('[aria-busy=true]').length === 0
  const reaches = (hit, element) => (element.parentElement ?? element).contains(hit)

  // The page may move between the finding of a spot and the click on it. Such a click is swallowed, to be made again.
  let spotted, aimedAt
  let missed = false
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
    const guard = (event) => {
      if (type === 'pointerdown') {
        missed = Boolean(aimedAt) && !reaches(event.target, aimedAt)
        aimedAt = undefined
      }
      if (!missed) return
      event.preventDefault()
      event.stopImmediatePropagation()
    }
    addEventListener(type, guard, { capture: true })
  }

  /** The middle of an element, once it is enabled, lies still and nothing covers it. */
  function spot(element) {
    // On a busy machine a dialog or menu can stand still for a while in the middle of its entrance.
    if (all(':is(.el-overlay, .el-popper):is([class*=enter-active], [class*=leave-active])').length) return null
    if (!idle() || element.closest(':disabled, .is-disabled, .is-loading')) return null
    element.scrollIntoView({ block: 'nearest', inline: 'nearest' })
    const { left, top, width, height } = element.getBoundingClientRect()
    const at = { x: left + width / 2, y: top + height / 2 }
    const still = element.lastSpot === JSON.stringify(at)
    element.lastSpot = JSON.stringify(at)
    spotted = element
    return still && reaches(document.elementFromPoint(at.x, at.y), element) ? at : null
  }

  const controls = 'button, a, summary, label, th, [role=option], [role=menuitem], [role=tab], [role=treeitem]'

  /** Controls before plain text, and later before earlier, since menus and dialogs are added at the end. */
  function named(text, root = document) {
    const found = all('*', root).filter((element) => textOf(element) === text || element.ariaLabel === text)
    const inner = found.filter((element) => !found.some((other) => other !== element && element.contains(other))).reverse()
    return [...inner.filter((element) => element.closest(controls)), ...inner.filter((element) => !element.closest(controls))]
  }

  function firstSpot(elements) {
    for (const element of elements) {
      // What is in front may still be sliding into place; what lies behind it must not win meanwhile.
      const known = element.lastSpot
      const at = spot(element)
      if (at || element.lastSpot !== known) return at
    }
    return null
  }

  function input(label) {
    const root = all('.el-overlay').at(-1) ?? document
    const item = all('.el-form-item', root).find((item) =>
      all('.el-form-item__label', item).some((name) => textOf(name) === label),
    )
    return (
      item?.querySelector('input, textarea') ??
      all('input, textarea', root).find((input) => [input.ariaLabel, input.placeholder].includes(label))
    )
  }

  return {
    aim(at) {
      aimedAt = at && spotted
      return at
    },
    outcome: () => (missed ? 'missed' : 'hit'),
    text: (text) => firstSpot(named(text)),
    inRow: (row, text) =>
      firstSpot(
        all('tr')
          .filter((tr) => textOf(tr).includes(row))
          .flatMap((tr) => named(text, tr)),
      ),
    css: (selector) => firstSpot(all(selector)),
    box(selector) {
      const [element] = all(selector)
      element?.scrollIntoView({ block: 'nearest' })
      return element?.getBoundingClientRect().toJSON()
    },
    still(selector) {
      const [before, box] = [window.lastBox, window.finder.box(selector)]
      window.lastBox = JSON.stringify(box)
      return idle() && window.lastBox === before && box
    },
    control(label) {
      const element = input(label)
      return element && spot(element.closest('.el-select, .el-switch') ?? element)
    },
    focus(label) {
      const element = input(label)
      element?.focus()
      element?.select()
      return element && document.activeElement === element
    },
    option: (text) => firstSpot(all('.el-select-dropdown').flatMap((list) => named(text, list))),
    shows: (text) => document.body.innerText.replace(/\s+/g, ' ').includes(text),
    hides: (text) => !window.finder.shows(text),
    visit(path) {
      const router = document.querySelector('#app').__vue_app__.config.globalProperties.$router
      if (router.currentRoute.value.path === path) return true
      if (window.visiting !== path) void router.push((window.visiting = path))
      return false
    },
    signIn(username, password) {
      const request = {
        method: 'POST',
        headers: { 'Content-Type': 'application/json' },
        body: JSON.stringify({ username, password }),
      }
      window.signingIn ??= fetch('/api/v1/auth/login', request).then(({ ok }) => localStorage.setItem('odograph.signedIn', ok))
      return localStorage.getItem('odograph.signedIn') === 'true'
    },
    idle,
    calm: () => all('.page, .sign-in, .wall').length > 0 && idle(),
  }
})()
