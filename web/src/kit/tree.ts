import { computed, shallowReactive, watch } from 'vue'

export interface Nested<Node> {
  id: number
  children?: Node[]
}

/** A node as a line of a list. */
export interface Branch<Node> {
  node: Node
  depth: number
  parent?: Branch<Node>
  open: boolean
}

/** A tree's lines, parents first, without what lies below a node that is not open. */
export function branchesOf<Node extends Nested<Node>>(
  nodes: readonly Node[],
  isOpen: (node: Node, depth: number) => boolean = () => true,
  parent?: Branch<Node>,
): Branch<Node>[] {
  const depth = parent ? parent.depth + 1 : 0
  return nodes.flatMap((node) => {
    const branch = { node, depth, parent, open: isOpen(node, depth) }
    return [branch, ...(branch.open ? branchesOf(node.children ?? [], isOpen, branch) : [])]
  })
}

/** Every node of a tree, parents first. */
export const flatten = <Node extends Nested<Node>>(nodes: readonly Node[]): Node[] => branchesOf(nodes).map(({ node }) => node)

/** Keeps the nodes that match, with their ancestors and all below them. */
function prune<Node extends Nested<Node>>(nodes: readonly Node[], matches: (node: Node) => boolean): Node[] {
  return nodes.flatMap((node) => {
    if (matches(node)) return [node]
    const children = prune(node.children ?? [], matches)
    return children.length ? [{ ...node, children }] : []
  })
}

/** A tree with more nodes than this starts with only its top level open. */
const smallTree = 100

/** The lines of a tree that the user searches, opens and closes. Draw only a page of them: one node may have thousands of children. */
export function useTree<Node extends Nested<Node>>(
  roots: () => readonly Node[],
  search: () => string,
  nameOf: (node: Node) => string,
) {
  const all = computed(() => branchesOf(roots()))
  const wanted = computed(() => search().trim().toLowerCase())
  const toggled = shallowReactive(new Map<number, boolean>())
  watch(wanted, () => toggled.clear())

  const branches = computed(() => {
    const found = prune(roots(), (node) => nameOf(node).toLowerCase().includes(wanted.value))
    const allOpen = wanted.value !== '' || all.value.length <= smallTree
    return branchesOf(found, (node, depth) => toggled.get(node.id) ?? (allOpen || depth === 0))
  })

  /** Opens the way to a node. */
  function reveal(id?: number) {
    for (let above = all.value.find(({ node }) => node.id === id)?.parent; above; above = above.parent)
      toggled.set(above.node.id, true)
  }

  return { branches, reveal, toggle: ({ node, open }: Branch<Node>) => toggled.set(node.id, !open) }
}
