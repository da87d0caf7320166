/** Stands for a key that a value does not have. */
export const ABSENT: unique symbol = Symbol("absent");
