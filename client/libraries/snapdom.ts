export { type CaptureContext, snapdom } from "@zumer/snapdom";
