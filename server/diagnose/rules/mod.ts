import type { Rule } from "../rule.ts";
import { deafWatcher } from "./deaf_watcher.ts";
import { duplicateKeys } from "./duplicate_keys.ts";
import { frozenValue } from "./frozen_value.ts";
import { heardTwice } from "./heard_twice.ts";
import { hiddenFailure } from "./hidden_failure.ts";
import { hydrationMismatch } from "./hydration_mismatch.ts";
import { keepAlive } from "./keep_alive.ts";
import { keptComponent } from "./kept_component.ts";
import { lateReply } from "./late_reply.ts";
import { leak } from "./leak.ts";
import { loop } from "./loop.ts";
import { missingProvider } from "./missing_provider.ts";
import { mistypedModel } from "./mistyped_model.ts";
import { movedRow } from "./moved_row.ts";
import { outOfReach } from "./out_of_reach.ts";
import { overtakenChange } from "./overtaken_change.ts";
import { overwrittenRef } from "./overwritten_ref.ts";
import { redirectLoop } from "./redirect_loop.ts";
import { refusedWrite } from "./refused_write.ts";
import { scopedMiss } from "./scoped_miss.ts";
import { sharedObject } from "./shared_object.ts";
import { sideEffect } from "./side_effect.ts";
import { staleCopy } from "./stale_copy.ts";
import { staleScreen } from "./stale_screen.ts";
import { stuckTransition } from "./stuck_transition.ts";
import { uncaughtError } from "./uncaught_error.ts";
import { unheardEvent } from "./unheard_event.ts";
import { unmatchedRoute } from "./unmatched_route.ts";
import { unresolvedComponent } from "./unresolved_component.ts";
import { unusedSlot } from "./unused_slot.ts";

/** Every rule, worst first. */
export const RULES: readonly Rule[] = [
  loop,
  redirectLoop,
  uncaughtError,
  staleScreen,
  staleCopy,
  frozenValue,
  refusedWrite,
  deafWatcher,
  sideEffect,
  lateReply,
  overtakenChange,
  unheardEvent,
  heardTwice,
  unusedSlot,
  missingProvider,
  unresolvedComponent,
  unmatchedRoute,
  mistypedModel,
  overwrittenRef,
  keptComponent,
  movedRow,
  keepAlive,
  sharedObject,
  leak,
  hiddenFailure,
  stuckTransition,
  outOfReach,
  scopedMiss,
  hydrationMismatch,
  duplicateKeys,
];
