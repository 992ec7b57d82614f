import { createProcessor } from 'goodvision-webhooks/runtime';
import { onChange } from './handlers';

export const handler = createProcessor({ onChange });
