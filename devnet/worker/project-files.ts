export { PACKAGE_ROOT as PROJECT_ROOT, readMigrations } from "../../src/cli/serve/package-files.ts";
