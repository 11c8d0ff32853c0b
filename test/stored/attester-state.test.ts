// Each file is the attester's state in V8's serialisation, as a Durable Object stores it. It was
// written by the code of its format, just after signing a transaction that was not yet mined.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize } from "node:v8";
import { toHex } from "viem";
import { expect, onTestFinished, test } from "vitest";
import { advance } from "../../src/attestation/advance.ts";
import { initialState, upgradeState } from "../../src/attestation/state.ts";
import { ATTESTER, attestedOnChain, createWorld, startSepolia } from "../attestation/fixture.ts";

test.each([1, 2])("in format %d, the waiting transaction is sent, and no other", async (format) => {
  const stored = deserialize(
    readFileSync(join(import.meta.dirname, `attester-state-${format}.bin`)),
  );
  const [{ nonce, statements, attempts }] = stored.slots;
  const chain = await startSepolia();
  onTestFinished(() => chain.stop());
  await chain.rpc("evm_setAutomine", [false]);
  // Each release registers its own number of schemas with this key.
  await chain.rpc("anvil_setNonce", [ATTESTER, toHex(nonce)]);
  await chain.rpc("evm_mine");

  const world = createWorld(chain, { owed: [...statements.values()] });
  world.stored = upgradeState(stored);
  await advance(world.attester());
  const state = await advance(world.attester());

  expect(stored.format).toBe(format);
  expect(state).toMatchObject({ format: 2, trouble: null, slots: [], spent: stored.spent });
  expect(state.cursors).toEqual(initialState().cursors);
  expect(world.recorded.size).toBe(statements.size);
  expect((await attestedOnChain(chain)).map(({ txHash }) => txHash)).toEqual(
    Array(statements.size).fill(attempts[0].hash),
  );
});

test("the state of a later release is refused", () => {
  expect(() => upgradeState({ ...initialState(), format: 3 })).toThrow("this release can read");
});
