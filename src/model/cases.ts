// Marks, as a node's `operator`, for the cases of a switch that differ from C's.

/** On a case's value: its children are values of which any will do. */
export const ALTERNATIVES = "any of";

/** On a case: control never runs on into the next. */
export const NO_FALL_THROUGH = "break";
