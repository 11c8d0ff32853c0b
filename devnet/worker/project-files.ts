export { PACKAGE_ROOT as PROJECT_ROOT, readMigrations } from "../../src/cli/serve/built-worker.ts";
