/**
 * The fields of Vue's objects that we read, on 3.2 to 3.6. The lint says which folders may name
 * the private ones. A field is optional when some version or build lacks it.
 */

/** An object read by key. */
export type Bag = Record<PropertyKey, unknown>;

/** A component's definition. A functional component is a function with the same fields. */
export interface ComponentType {
  name?: string;
  displayName?: string;
  template?: unknown;
  setup?: unknown;
  render?: unknown;
  components?: Record<string, unknown>;
  extends?: ComponentType;
  mixins?: ComponentType[];
  __name?: string;
  __hmrId?: string;
  __vccOpts?: ComponentType;
  __file?: string;
  __scopeId?: string;
  __isSuspense?: boolean;
  __isKeepAlive?: boolean;
  __asyncLoader?: unknown;
  __asyncResolved?: ComponentType;
}

/** A node of the virtual DOM. */
export interface VNode {
  __v_isVNode: true;
  type: string | symbol | ComponentType;
  props: Bag | null;
  children: unknown;
  el: Node | null;
  anchor: Node | null;
  component: Instance | null;
  suspense: { activeBranch: VNode | null; pendingBranch: VNode | null } | null;
  /** The component whose template wrote this node, which for slot content is not its parent. */
  ctx?: Instance | null;
  patchFlag: number;
  key: unknown;
  dynamicProps: string[] | null;
  /** For a block, the list that Vue made when the block was opened. */
  dynamicChildren: VNode[] | null;
  dirs: { dir: Bag; value: unknown }[] | null;
}

/** What `createApp` returns. */
export interface App {
  version: string;
  config: { globalProperties: Bag; errorHandler?: ProblemHandler; warnHandler?: ProblemHandler };
  _container: Element | ShadowRoot | null;
  _instance: Instance | null;
  _context: { provides: Bag };
}

/** The `this` of the Options API. */
export interface PublicInstance extends Bag {
  $options: { computed?: Bag; inject?: string[] | Bag };
  $forceUpdate(): void;
  _pStores?: Bag;
}

/** An app's handler of errors or of warnings. */
export type ProblemHandler = (problem: unknown, proxy: unknown, ...rest: unknown[]) => unknown;

/** The effect that renders an instance. */
export interface RenderEffect extends Subscriber {
  onTrigger?: (this: RenderEffect, event: TriggerEvent) => void;
}

/** What a development build tells of a trigger. Behind a computed, 3.5 leaves it empty. */
export interface TriggerEvent {
  target?: object;
  key?: unknown;
}

/** A component instance. */
export interface Instance {
  uid: number;
  type: ComponentType;
  parent: Instance | null;
  root: Instance;
  vnode?: VNode;
  /** Absent from a Vapor component, and null while an async `setup` is pending. */
  subTree?: VNode | null;
  appContext:
    & { app: App | null; provides: Bag; components: Bag }
    & Partial<Record<"propsCache" | "emitsCache" | "optionsCache", WeakMap<object, unknown>>>;
  proxy?: PublicInstance | null;
  props: Bag;
  attrs: Bag;
  render?: ((...args: unknown[]) => unknown) | null;
  renderCache?: unknown[];
  slots?: Record<string, ((...args: unknown[]) => unknown) | undefined>;
  emit?: unknown;
  inheritAttrs?: boolean;
  propsOptions?: [declared?: Record<string, Bag>];
  emitsOptions?: Bag | null;
  withProxy?: PublicInstance | null;
  setupState?: Bag;
  data?: Bag;
  ctx?: Bag;
  exposed?: Bag | null;
  provides: Bag;
  /** Absent while an async `setup` is pending. */
  effect?: RenderEffect;
  /** The `errorCaptured` hooks. */
  ec?: ProblemHandler[] | null;
  isMounted: boolean;
  isUnmounted: boolean;
  isDeactivated: boolean;
  asyncDep?: unknown;
  asyncResolved?: boolean;
  vapor?: boolean;
  /** The DOM of a Vapor component. */
  block?: unknown;
  __v_cache?: Map<unknown, VNode>;
  scope?: Scope;
}

/** An effect scope. From 3.6 its effects and inner scopes are its `deps`. */
export interface Scope {
  effects?: Subscriber[];
  scopes?: Scope[];
  deps?: Link;
}

/** An effect, or from 3.5 a computed too. */
export interface Subscriber {
  fn?: unknown;
  deps?: Dep[] | Link;
  depsTail?: Link;
  /** A development build calls it at each read. */
  onTrack?(event: TriggerEvent): void;
  /** What an effect of a Vapor template runs. */
  render?: () => void;
  /** Up to 3.4, the computed that this effect serves. */
  computed?: Computed;
}

/** The subscribers of one value: a Set up to 3.3, a Map in 3.4, then a linked list. */
export interface Dep {
  keys?(): Iterable<Subscriber>;
  subs?: Link;
  computed?: Computed;
  /** In 3.5, how often its value has changed. */
  version?: number;
  /** From 3.5, set on the dep of a property. */
  map?: Map<unknown, Dep>;
}

/** From 3.5, one subscription. */
export interface Link {
  dep: Dep;
  sub: Subscriber;
  /** In 3.5, the dep's version when it was read. */
  version?: number;
  nextDep?: Link;
  prevSub?: Link;
  nextSub?: Link;
}

/** What Vue leaves on the nodes that it renders into or renders. */
export interface VueNode extends Node {
  _vnode?: VNode | null;
  __vue_app__?: App;
  __vueParentComponent?: Instance | null;
  __vnode?: VNode;
}

/** A ref of any kind. */
export interface Ref {
  __v_isRef: true;
  __v_isReadonly?: boolean;
  __v_isShallow?: boolean;
  value: unknown;
  _value?: unknown;
  /** With `_key`, the target of a `toRef` alias. */
  _object?: Bag;
  _key?: PropertyKey;
  /** The getter of a `customRef`, and that of a `toRef`. */
  _get?(): unknown;
  _getter?(): unknown;
  dep?: Dep;
}

/** A computed. */
export interface Computed extends Ref {
  _value: unknown;
  effect: { fn?: Getter; deps?: Dep[] | Link; _dirtyLevel?: number };
  /** The author's getter from 3.5; `getter` in 3.4; `effect.fn` before. */
  fn?: Getter;
  getter?: Getter;
  flags?: number;
  deps?: Link;
  /** Only 3.5 has it. */
  globalVersion?: number;
  _dirty?: boolean;
}

/** A computed's function. From 3.4 it is given the previous value. */
export type Getter = (previous?: unknown) => unknown;
