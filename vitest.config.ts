import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const shared = {
  // Generous, because a slow machine must not fail a test. Speed is measured in bench/.
  testTimeout: 180_000,
  hookTimeout: 300_000,
  // No test mocks a module, so files can share what a process has loaded and bundled.
  isolate: false,
  // Tests mostly wait on workerd, anvil and Chromium, so no core need be left free.
  maxWorkers: Math.min(4, availableParallelism()),
};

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
    ].map((files) => ({ extends: false, test: { ...files, ...shared } })),
  },
});
