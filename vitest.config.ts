import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: ["test/support/global-setup.ts"],
    // Generous, because a slow machine must not fail a test. Speed is measured in bench/.
    testTimeout: 180_000,
    hookTimeout: 300_000,
  },
});
