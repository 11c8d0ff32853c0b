export interface Finding {
  check: string;
  /** `warn` works, at a cost or in part. `fail` needs the operator. */
  state: "ok" | "warn" | "fail";
  detail: string;
}

export function finding(check: string, state: Finding["state"], detail: string): Finding {
  return { check, state, detail };
}
