import type { Child } from "hono/jsx";
import { clamp, sum } from "../../core/integer-math.ts";
import { figure } from "../format.ts";

/** A picture of a figure that stands beside it, so screen readers skip it. */
export function Bar({ share }: { share: number }) {
  return (
    <svg class="bar" aria-hidden="true">
      <rect class="track" width="100%" height="100%" rx="4" />
      <rect width={`${(100 * clamp(share, 0, 1)).toFixed(1)}%`} height="100%" rx="4" />
    </svg>
  );
}

/** Parts of one whole. */
export function Shares({ parts }: { parts: { label: Child; count: number; tone: string }[] }) {
  const total = sum(parts.map(({ count }) => count));
  return (
    <ul class="bars">
      {parts.map(({ label, count, tone }) => (
        <li class={tone}>
          <span>{label}</span>
          <Bar share={count / (total || 1)} />
          <span class="number">{figure(count)}</span>
        </li>
      ))}
    </ul>
  );
}
