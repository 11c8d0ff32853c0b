export function buildWorker(entry: string): Promise<{ script: string }>;
export function stageAssets(): string;
