import type { Database } from "./database.ts";

/**
 * Builds a query once for each database and variant, for reads that every visitor makes: drizzle
 * takes about as long to build one as D1 takes to answer it. Variants must be few.
 */
export function prepared<Query, Variant extends [] | [string]>(
  build: (db: Database, ...variant: Variant) => { prepare(): Query },
): (db: Database, ...variant: Variant) => Query {
  const built = new WeakMap<Database, Map<string | undefined, Query>>();
  return (db, ...variant) => {
    const variants = built.get(db) ?? new Map<string | undefined, Query>();
    const query = variants.get(variant[0]) ?? build(db, ...variant).prepare();
    built.set(db, variants.set(variant[0], query));
    return query;
  };
}
