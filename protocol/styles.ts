/** Where a declaration is written. With neither field, in a sheet that a script made. */
export interface CssSource {
  /** The source file, as Vite names it or as a scope id tells. */
  file?: string;
  url?: string;
}

/** That a declaration's selector reaches one element of the chain. */
export interface CssMatch {
  /** The element's place in the chain: 0 is the one asked about, 1 its parent. */
  level: number;
  /** The one selector of the rule's list that matched, with nesting resolved. */
  selector: string;
  /** The rule lies in another tree: `:host`, `::slotted` or `::part`. */
  foreign?: boolean;
  /** The selector could be tested only in part. */
  unsure?: boolean;
  /** In a `@scope`: how many generations lie between the element and the scope's root. */
  proximity?: number;
}

/** One longhand or custom property in one rule. Lists of them are in order of appearance. */
export interface CssDeclaration {
  name: string;
  /** The name that `value` belongs to: a shorthand, when that holds a `var()`. */
  written: string;
  /** Empty for a shorthand with a `var()` that its own rule partly overrides. */
  value: string;
  important: boolean;
  /** The selectors and at-rules around it, outermost first. None for an inline style. */
  within: string[];
  /** Its layer's dotted name, which starts with the number of its tree. */
  layer: string;
  source: CssSource;
  /** None when the selector or a condition fails. */
  matches: CssMatch[];
  /** The computed value has shown that it applies, where its conditions cannot be tested. */
  applies?: boolean;
}

/** An element, or one that it inherits from. */
export interface CssLevel {
  label: string;
  tag: string;
  computed: Record<string, string>;
  /** The names that have their initial value. */
  initial: string[];
  /** The names of the element's attributes. Some set a property, as `fill` and `hidden` do. */
  attributes: string[];
  /** What its animations set, in camel case. */
  animated: string[];
  /** What its running transitions set. */
  transitioning: string[];
}

/** What the page knows of some properties. The cascade is left to the server. */
export interface CssFacts {
  levels: CssLevel[];
  declarations: CssDeclaration[];
  /** Whether each `@property` inherits. */
  inherits: Record<string, boolean>;
  /** Every layer, in the order of first mention. */
  layers: string[];
  /** The addresses of sheets whose rules, or whose imports, cannot be read. */
  unread: string[];
}

/** That a declaration gives a longhand its value. */
export interface CssClaim {
  name: string;
  /** The property as it is written, which may be a shorthand. */
  written: string;
  /** Without any `var()`. */
  value: string;
  /** A value of the longhand to compare with, in place of the computed one. */
  other?: string;
}

/** Whether a claim holds. It is `unknown` where the value depends on layout, as a percentage does. */
export type CssAgreement = "same" | "differs" | "invalid" | "unknown";

/** Questions about CSS. A `selector` may end in a pseudo-element. */
export interface StyleMethods {
  /** The longhands of `property`, or else the custom properties that are set and that are not. */
  cssNames(params: { selector: string; property?: string; filter?: string }): {
    names: string[];
    unset: string[];
    /** The element's `writing-mode` and `direction`. */
    flow: [string, string];
  };
  /** With `alone`, the facts leave out all that the element inherits from. */
  css(params: { selector: string; names: string[]; alone?: boolean }): CssFacts;
  /** Several such questions, for one reading of the sheets. */
  cssOfEach(params: { questions: Parameters<StyleMethods["css"]>[0][] }): CssFacts[];
  /** Claims that each have an `other` value need no `selector`. */
  cssCheck(params: { selector?: string; level?: number; claims: CssClaim[] }): CssAgreement[];
  /** The files that the dev server has built a sheet from; without `entry`, those of a bundle. */
  cssFiles(params: { entry?: string }): string[];
}
