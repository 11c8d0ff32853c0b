import type { ReportAttestation } from "../../protocol/report.ts";
import { useVisit } from "../visit.ts";
import { Abridged } from "./text.tsx";

const EAS_EXPLORER = "https://sepolia.easscan.org/attestation/view";

export function AttestationLink({ attestation: { uid } }: { attestation: ReportAttestation }) {
  if (useVisit().isLocal) return <Abridged hex={uid} />;
  return (
    <a href={`${EAS_EXPLORER}/${uid}`}>
      <Abridged hex={uid} />
    </a>
  );
}
