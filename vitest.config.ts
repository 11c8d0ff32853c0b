import { defineConfig } from "vitest/config";

// Generous, because a slow machine must not fail a test. Speed is measured in bench/.
const timeouts = { testTimeout: 180_000, hookTimeout: 300_000 };

/** These files use up the shared demo, so they run after all the others. */
const LAST = "test/**/*.last.test.ts";

export default defineConfig({
  test: {
    globalSetup: ["test/support/global-setup.ts"],
    projects: [
      {
        extends: false,
        test: { name: "main", include: ["test/**/*.test.ts"], exclude: [LAST], ...timeouts },
      },
      {
        extends: false,
        test: { name: "last", include: [LAST], sequence: { groupOrder: 1 }, ...timeouts },
      },
    ],
  },
});
