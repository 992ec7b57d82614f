import { readImportFile } from '../../cli/commands/subscriptions/import-file/read';
import { csvText } from '../../cli/terminal/csv';
import { warn } from '../../cli/terminal/terminal';
import { saved } from '../support/processes';

jest.mock('../../cli/terminal/terminal', () => ({
  ...jest.requireActual('../../cli/terminal/terminal'),
  warn: jest.fn(),
}));

const SCOPE = { applicationId: 'app', environment: 'production', productCodes: ['desk'], organizationIds: 'any' };
const DEFAULTS = {
  open_platform_application_id: 'app',
  environment: 'production',
  product_code: 'desk',
  resource_version: 0,
};
const FIRST = { id: 'sub_1', organization_id: 'org_1', status: 'active' };
const CLEAN = 'id,organization_id,status,period_end\nsub_1,org_1,active,2027-03-04\nsub_2,org_2,cancelled,\n';

function read(content, scope = {}) {
  const { summaries, notes } = readImportFile(saved('in', content), { ...SCOPE, ...scope });
  return { values: summaries.map(({ text }) => JSON.parse(text)), notes };
}

/** Every line that the user sees. */
function refusal(content, scope) {
  warn.mockClear();
  try {
    read(content, scope);
  } catch (error) {
    return [...warn.mock.calls.flat(), error.message].map((line) => line.replace(/\S*[/\\]in\b/g, 'FILE'));
  }
  throw new Error('The file was taken.');
}

function withCell(field, cell) {
  const row = { ...FIRST, [field]: cell };
  return `${Object.keys(row).join('\t')}\n${Object.values(row).join('\t')}\n`;
}

test.each([
  ['commas', CLEAN],
  ['semicolons, as Excel announces them', `\ufeffsep=;\r\n${CLEAN.replaceAll(',', ';').replaceAll('\n', '\r\n')}`],
  ['tabs and CR', CLEAN.replaceAll(',', '\t').replaceAll('\n', '\r')],
  [
    'titles and empty rows',
    `[Draft] Status, Plan\n,,,\n${CLEAN.replace('sub_2', '\n,,,\nOld ones\nsub_2')}\nTotal,2\n`,
  ],
  ['trailing empty columns', CLEAN.replaceAll('\n', ',,\n')],
  ['a repeated header', CLEAN.replace('sub_2', 'id,organization_id,status,period_end\nsub_2')],
  ['other headings', CLEAN.replace(/.*/, 'subscriptionId, "Organisation ID",STATUS,Period end')],
])('a sheet with %s is read', (_, content) => {
  expect(read(content).values).toEqual([
    { ...DEFAULTS, ...FIRST, current_period_end: '2027-03-04T00:00:00Z' },
    { ...DEFAULTS, id: 'sub_2', organization_id: 'org_2', status: 'cancelled' },
  ]);
});

test('unknown columns are named once, and not stored', () => {
  expect(read('Name,id,org id,status,Notes,waiting\n"Acme, Inc",sub_1,org_1,active,"a\nb, c",0')).toEqual({
    values: [{ ...DEFAULTS, ...FIRST }],
    notes: ['These columns are not stored: "Name", "Notes".'],
  });
});

test.each([
  ['id', '="00123"', '00123'],
  ['id', '\u00a0\u200b sub_9\u200e ', 'sub_9'],
  ['id', '123456789012345678', '123456789012345678'],
  ['id', "'123456789012345000", '123456789012345000'],
  ['id', '12e45678', '12e45678'],
  ['plan_code', 'NULL', undefined],
  ['resource_version', '\\N', 0],
  ['resource_version', '12.0', 12],
  ['environment', 'Production', 'production'],
  ['product_code', 'Desk', 'desk'],
  ['current_period_end', '1804118400', '2027-03-04T00:00:00Z'],
  ['current_period_start', '2027-03-04 02:00:00+02', '2027-03-04T00:00:00Z'],
])('%s %j is read as %j', (field, cell, value) => expect(read(withCell(field, cell)).values[0][field]).toBe(value));

test.each([
  ['id', '1.23457E+17', 'rounded'],
  ['id', '123456789012345000', 'fifteenth'],
  ['id', '1,234,567', 'as a number'],
  ['id', '12345.0', 'as a number'],
  ['id', '1-Mar', 'date'],
  ['id', '3/4/2027', 'date'],
  ['id', '#NAME?', 'error'],
  ['id', 'NULL', 'Fill it in'],
  ['id', 'sub\u200b_1', 'hidden'],
  ['organization_id', '#N/A', 'error'],
  ['organization_id', 'Acme Inc', 'a name'],
  ['status', '#REF!', 'error'],
  ['environment', 'sandbox', 'does not match'],
  ['resource_version', '1,234', 'thousands'],
  ['resource_version', '1.000', 'thousands'],
  ['resource_version', '-1', 'whole number'],
  ['current_period_end', '####', 'Widen'],
  ['current_period_end', '03/04/2027', 'day first'],
  ['current_period_end', '46480', 'count of days'],
  ['current_period_end', '1804118400000', 'milliseconds'],
])('%s %j is refused with its place', (field, cell, problem) => {
  const [line] = refusal(withCell(field, cell));
  expect(line).toContain(`FILE, row 2, column "${field}": "${cell}" `);
  expect(line).toContain(problem);
});

test.each([
  ['id,Subscription ID,org,status\n', 'both mean id'],
  ['id,status,plan\nsub_1,active,x', 'no column organization_id'],
  [
    'Customer;Subscription;State\nAcme;sub_1;active',
    'organization_id or status. Add one for each, or rename one of "Customer, S',
  ],
  ['sub_1,org_1,active\n', 'no CSV header'],
  ['id,org,status\n', 'no subscriptions below'],
  [`${CLEAN}sub_3\n`, 'row 4, column "organization_id"'],
  [`${CLEAN}sub_3,org_3,Acme,active,\n`, 'row 4: it has more cells'],
  [`${CLEAN}sub_3,"org_3,active,\n`, 'row 4: a quotation mark'],
  ['id,org,status,note\nsub_1,org_1,active,"big\nsub_2,org_2,active,5"\n', 'row 2: a quotation mark'],
  [`${CLEAN}org,id,status\norg_3,sub_3,active`, 'row 4: another table'],
  [`${CLEAN}sub_1,org_1,cancelled,`, 'is on row 2 too'],
  [JSON.stringify({ ...FIRST, version: 7 }), 'rename "version"'],
  [JSON.stringify({ ...FIRST, current_period_end: 46480 }), 'line 1: current_period_end 46480 looks like'],
])('%j is refused', (content, message) => expect(refusal(content)[0]).toContain(message));

test('an active status is stored as activeStatuses spells it, so that handlers know it too', () => {
  expect(read(withCell('status', 'Active')).values[0].status).toBe('active');
  expect(read(withCell('status', 'Trialing'), { activeStatuses: ['trialing'] }).values[0].status).toBe('trialing');
});

test('the product is required if the receiver has several', () => {
  expect(refusal(CLEAN, { productCodes: ['a', 'b'] })).toEqual([expect.stringContaining('no column product_code')]);
  expect(refusal(JSON.stringify(FIRST), { productCodes: ['a', 'b'] })[0]).toContain('product_code is missing');
});

test('a column that is wrong throughout takes a few lines', () => {
  const rows = Array.from({ length: 200 }, (_, at) => `sub_${at},org_1,active,${46_000 + at}`);
  expect(refusal(['id,org,status,period end', ...rows].join('\n')).slice(5)).toEqual([
    'FILE: 195 more like row 6, column "period end", up to row 201, column "period end"',
    'Nothing was done. Fix the 200 mistakes in FILE and run this again.',
  ]);
});

test('JSON gets the defaults, and keeps its time and its digits', () => {
  const content = JSON.stringify({ ...FIRST, current_period_end: 1804118400 }).replace('{', '{"amount":1.10,');
  const [{ text, value }] = readImportFile(saved('in', content), SCOPE).summaries;
  expect(value).toMatchObject({ ...DEFAULTS, current_period_end: 1804118400 });
  expect(text).toContain('"amount":1.10');
});

test('our own CSV loses its apostrophes, and its rows with no state', () => {
  const list = csvText([
    ['subscriptionId', 'version', 'status', 'organizationId', 'waiting', 'plan'],
    ['007', 3, 'active', '123456789012345000', 1, '=a;=1'],
    ['008', 4, undefined, undefined, 0, undefined],
  ]);
  expect(read(list)).toEqual({
    values: [
      {
        ...DEFAULTS,
        id: '007',
        resource_version: 3,
        status: 'active',
        organization_id: '123456789012345000',
        plan_code: '=a;=1',
      },
    ],
    notes: ['Passing over 008: it was erased, or has no state yet.'],
  });
});
