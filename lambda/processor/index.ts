// The processor of a receiver without `handlers`: it keeps state and runs nothing else.
import { createProcessor, type ProcessorHandler } from './create-processor';

export const handler: ProcessorHandler = createProcessor();
