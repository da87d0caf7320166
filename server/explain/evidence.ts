/** A captured graph, indexed for walking. */
import type { Evidence, Fact, FactId, Link, NoReplay, Reason } from "../../protocol/mod.ts";

/** A link, with the fact at its far end. */
export interface Edge extends Omit<Link, "to"> {
  to: Fact;
}

/** A link that says why the trail does not go on. */
export interface Gap extends Omit<Link, "to"> {
  reason: Reason;
  detail?: string;
}

/** The facts of one capture by their ids, and the links by the fact that they start from. */
export class Captured {
  readonly roots: Fact[];
  readonly refusal?: NoReplay;
  #facts: Map<FactId, Fact>;
  #links: Map<FactId, Link[]>;

  constructor({ roots, facts, links, refusal }: Evidence) {
    this.#facts = new Map(facts.map((fact) => [fact.id, fact]));
    this.#links = Map.groupBy(links, ({ from }) => from);
    this.roots = roots.flatMap((id) => this.#facts.get(id) ?? []);
    this.refusal = refusal;
  }

  /** The links of some kinds from a fact. */
  edges({ id }: Fact, ...kinds: Link["kind"][]): Edge[] {
    return (this.#links.get(id) ?? []).flatMap((link) => {
      const to = typeof link.to === "string" && this.#facts.get(link.to);
      return to && kinds.includes(link.kind) ? { ...link, to } : [];
    });
  }

  /** What a fact's value is made from. */
  inputs(fact: Fact): Edge[] {
    return this.edges(fact, "reads", "suppliedBy", "sameObject", "sameContents");
  }

  /** Why the trail does not go on from a fact, or cannot be trusted there. */
  gaps({ id }: Fact): Gap[] {
    return (this.#links.get(id) ?? []).flatMap(({ to, ...link }) =>
      typeof to === "string" ? [] : { ...link, reason: to.unknown, detail: to.detail }
    );
  }
}
