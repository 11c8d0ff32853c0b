import { CURRENT_RANKING } from "../../arena/ranking/versions.ts";
import { METHOD_VERSION } from "../../backtest/methods/tr-1.0/constants.ts";
import { DiffSteps } from "../diff/start-page.tsx";
import { Card, Tabs } from "../parts/blocks.tsx";
import { Heading, Page } from "../parts/page.tsx";
import { type Explorer, respond } from "../respond.tsx";
import { ArenaMethod } from "./arena-method.tsx";
import { BacktestMethod } from "./backtest-method.tsx";

const PARTS = ["Backtest", "Diff", "Arena"].map((label) => ({
  label,
  href: `#${label.toLowerCase()}`,
  isCurrent: false,
}));

export function serveMethodPage(app: Explorer): void {
  app.get("/method", (context) => respond(context, <MethodPage />));
}

function MethodPage() {
  return (
    <Page title="Method" section="Method">
      <div class="reading stack">
        <Heading title="Method" aside={<Tabs label="On this page" tabs={PARTS} />}>
          <p class="lead">
            One rule runs through it all: refuse rather than guess. This is grading method{" "}
            {METHOD_VERSION} and ranking {CURRENT_RANKING}.
          </p>
        </Heading>
        <BacktestMethod />
        <Card title="Diff: what has changed" id="diff">
          <p>A diff describes an address on Base. It never judges, and takes no part in a grade.</p>
          <DiffSteps />
        </Card>
        <ArenaMethod />
      </div>
    </Page>
  );
}
