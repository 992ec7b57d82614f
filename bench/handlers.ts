import { createProcessor } from 'goodvision-webhooks/runtime';
import { onChange } from './on-change';

export const handler = createProcessor({ onChange });
