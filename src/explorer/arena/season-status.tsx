import type { Season } from "../../protocol/arena/season.ts";
import { Tag, type Tone } from "../parts/blocks.tsx";

const STATUSES: Record<Season["status"], { label: string; tone: Tone }> = {
  open: { label: "Open to entries", tone: "good" },
  running: { label: "Running", tone: "info" },
  closed: { label: "Closed", tone: "plain" },
  void: { label: "Void", tone: "bad" },
};

export function SeasonStatus({ status }: { status: Season["status"] }) {
  const { label, tone } = STATUSES[status];
  return <Tag tone={tone}>{label}</Tag>;
}
