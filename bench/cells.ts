export const count = (value: number) => Math.round(value).toLocaleString("en-US");
export const megabytes = (bytes: number) => (bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0);

/** A figure, marked if it is over its target. */
export function atMost(figure: number, target: number, decimals = 0): string {
  const shown = decimals ? figure.toFixed(decimals) : count(figure);
  return figure <= target ? shown : `${shown} (misses ${target})`;
}

export function atLeast(ratio: number, target: number): string {
  return ratio >= target ? ratio.toFixed(2) : `${ratio.toFixed(2)} (misses ${target})`;
}

/** Rows as a Markdown table, ready for the docs. */
export function printTable(title: string, rows: readonly Record<string, string>[]): void {
  const names = Object.keys(rows[0] ?? {});
  const lines = [names, ...rows.map((row) => names.map((name) => row[name] ?? ""))];
  const widths = names.map((_, column) =>
    Math.max(...lines.map((line) => line[column]?.length ?? 0)),
  );
  lines.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  const format = (line: string[]) =>
    `| ${line.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`;
  console.log(["", title, "", ...lines.map(format)].join("\n"));
}
