// Ajv's own forms of these two keywords take a parsed number for the number that was sent. It may have been rounded.
import { _, type CodeKeywordDefinition, str } from 'ajv';

const multipleOf: CodeKeywordDefinition = {
  keyword: 'multipleOf',
  type: 'number',
  schemaType: 'number',
  error: { message: ({ schemaCode }) => str`must be multiple of ${schemaCode}` },
  code(cxt) {
    const { gen, data, schema } = cxt;
    // 19.99 / 0.01 is 1998.9999999999998. Reading two numbers and dividing them is off by less than 2 * EPSILON.
    const times = gen.const('times', _`${data} / ${schema}`);
    const isOff = _`Math.abs(${times} - Math.round(${times})) > Math.abs(${times}) * 2 * Number.EPSILON`;
    cxt.fail(
      Number.isInteger(schema) ? _`Number.isSafeInteger(${data}) ? ${data} % ${schema} !== 0 : ${isOff}` : isOff,
    );
  },
};

const uniqueItems: CodeKeywordDefinition = {
  keyword: 'uniqueItems',
  type: 'array',
  schemaType: 'boolean',
  error: { message: 'must NOT have duplicate items' },
  code(cxt) {
    const { gen, data, schema } = cxt;
    if (!schema) return;
    // Items are compared as JSON with sorted keys. Each number past 2^53 is replaced by one that no other item has.
    const big = gen.let('big', _`2 ** 53`);
    const canonical = _`(key, value) =>
      typeof value === "number" && Math.abs(value) >= 2 ** 53 ? (${big} += 2)
      : value && typeof value === "object" && !Array.isArray(value)
        ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
        : value`;
    cxt.fail(_`new Set(${data}.map((item) => JSON.stringify(item, ${canonical}))).size < ${data}.length`);
  },
};

export const NUMBER_KEYWORDS = [multipleOf, uniqueItems];
