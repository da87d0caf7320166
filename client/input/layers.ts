/** The popovers and modal dialogs that a browser closes by itself, for real input only. */
import { holds, scopes } from "../dom/elements.ts";
import { fire, perform } from "./events.ts";

/** The popovers that close by themselves; with `clicked`, those that a click on it closes. */
export function openPopovers(clicked?: Element): HTMLElement[] {
  const open = scopes().flatMap((scope) => [...scope.querySelectorAll<HTMLElement>("[popover]")])
    .filter((each) => each.popover !== "manual" && each.matches(":popover-open"));
  const isKept = (popover: Element): boolean =>
    [clicked, ...open.filter((other) => other !== popover && holds(other, clicked ?? null))]
      .some((each) => each && (holds(popover, each) || isOpenedFrom(popover, each))) ||
    clicked?.closest<HTMLButtonElement>("[popovertarget]")?.popoverTargetElement === popover;
  return open.filter((popover) => !isKept(popover));
}

/** The modal dialog on top. All else is inert, so it is the one that any point hits. */
export function topModal(page: Document): HTMLDialogElement | undefined {
  const hit = page.elementsFromPoint(0, 0).find((each) => each.closest("dialog:modal"));
  return hit?.closest<HTMLDialogElement>("dialog:modal") ?? undefined;
}

/** Closes what Escape closes. */
export async function closeTopLayer(page: Document): Promise<void> {
  const popovers = openPopovers();
  const isBelow = (popover: Element) =>
    popovers.some((other) =>
      other !== popover && (holds(popover, other) || isOpenedFrom(popover, other))
    );
  const dialog = topModal(page);
  const popover = popovers.findLast((each) => !isBelow(each) && !holds(each, dialog ?? null));
  if (popover) return await perform(popover, () => popover.hidePopover());
  if (!dialog || dialog.getAttribute("closedby") === "none") return;
  const closes = await fire(dialog, Event, "cancel", { bubbles: false, composed: false });
  if (closes) await perform(dialog, () => dialog.close());
}

function isOpenedFrom(popover: Element, other: Element): boolean {
  return [...popover.querySelectorAll<HTMLButtonElement>("[popovertarget]")]
    .some(({ popoverTargetElement }) => popoverTargetElement === other);
}
