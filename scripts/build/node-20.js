// What ES2024 has and Node 20 lacks. The build puts these in place of the globals, which stay as they are.

function mapGroupBy(items, keyOf) {
  const groups = new Map();
  for (const [index, item] of [...items].entries()) {
    const key = keyOf(item, index);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

function objectGroupBy(items, keyOf) {
  return Object.setPrototypeOf(Object.fromEntries(mapGroupBy(items, keyOf)), null);
}

function withResolvers() {
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
}

export {
  mapGroupBy as "Map.groupBy",
  objectGroupBy as "Object.groupBy",
  withResolvers as "Promise.withResolvers",
};
