import { defineConfig } from "vitest/config";

// Generous, because a slow machine must not fail a test. Speed is measured in bench/.
const timeouts = { testTimeout: 180_000, hookTimeout: 300_000 };

/** These files use up the shared demo, so they run after all the others. */
const LAST = "test/**/*.last.test.ts";

export default defineConfig({
  test: {
    globalSetup: ["test/support/global-setup.ts"],
    // Neither is group 0, which vitest runs after all others when it has a single worker.
    projects: [
      {
        name: "main",
        include: ["test/**/*.test.ts"],
        exclude: [LAST],
        sequence: { groupOrder: 1 },
      },
      { name: "last", include: [LAST], sequence: { groupOrder: 2 } },
    ].map((files) => ({ extends: false, test: { ...files, ...timeouts } })),
  },
});
