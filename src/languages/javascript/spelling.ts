/** Facts on which the probe, which builds values, and the printer, which spells them, must agree. */

export const TYPED_ARRAYS = [
  "Int8",
  "Uint8",
  "Uint8Clamped",
  "Int16",
  "Uint16",
  "Int32",
  "Uint32",
  "Float32",
  "Float64",
].map((element) => `${element}Array`);
export const CALLBACK_ERROR = "callback failed";
/** How many items of an endless sequence a test looks at. */
export const FIRST_ITEMS = 4;
