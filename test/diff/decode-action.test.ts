import { encodeFunctionData, pad, parseAbi, toEventSelector, toHex } from "viem";
import { expect, test } from "vitest";
import { addressOf } from "../../devnet/chain/accounts.ts";
import { usdcOn } from "../../devnet/contracts/tokens.ts";
import { DECODERS } from "../../src/diff/decode-action.ts";

const [WALLET, TOKEN, ROUTER] = ["wallet", "token", "router"].map(addressOf);
const USDC = usdcOn(8453).address;
const ABI = parseAbi([
  "function approve(address, uint256)",
  "function increaseAllowance(address, uint256)",
]);

const logOf =
  (name) =>
  (amount, address = TOKEN, other = ROUTER) => ({
    address,
    topics: [toEventSelector(`${name}(address,address,uint256)`), pad(WALLET), pad(other)],
    data: toHex(amount, { size: 32 }),
  });
const [approval, transfer] = ["Approval", "Transfer"].map(logOf);
const callOf = (functionName, amount) => ({
  to: TOKEN,
  data: encodeFunctionData({ abi: ABI, functionName, args: [ROUTER, amount] }),
});
const SWAP = { to: ROUTER, data: "0x12345678" };

const decode = (calls, logs) =>
  DECODERS[2](WALLET, {
    kind: "user-operation",
    call: null,
    calls,
    logs,
    omittedLogs: { namingWallet: 0 },
  });

test.each([
  ["a swap", [SWAP], [transfer(30), approval(70)], []],
  [
    "an approval and a swap",
    [callOf("approve", 100n), SWAP],
    [approval(100), transfer(100), approval(0)],
    [100n],
  ],
  [
    "a reset, an approval and a swap",
    [callOf("approve", 0n), callOf("approve", 100n), SWAP],
    [approval(0), approval(100), approval(0), transfer(100)],
    [0n, 100n],
  ],
  [
    "an increase and a swap",
    [callOf("increaseAllowance", 5n), SWAP],
    [approval(105), transfer(5), approval(100)],
    [105n],
  ],
  ["a permit and a swap of USDC", null, [approval(100, USDC), transfer(30, USDC)], [100n]],
  ["unknown calls that move nothing", null, [approval(100)], [100n]],
])("the logs of %s give only what was granted", (_name, calls, logs, amounts) => {
  expect(decode(calls, logs).grants.map(({ amount }) => amount)).toEqual(amounts);
});

test("a token's many approvals and a long payroll hide neither a USDC approval nor a call", () => {
  const others = Array.from({ length: 150 }, (_, index) => addressOf(`other ${index}`));
  const { grants, recipients, isPartlyRead } = decode(
    [...others.map((to) => ({ to, data: "0x" })), SWAP],
    [...others.map((spender) => approval(1, TOKEN, spender)), approval(1, USDC)],
  );
  expect([grants.length, recipients.length, isPartlyRead]).toEqual([100, 100, true]);
  expect([grants.at(-1).token, recipients[0]]).toEqual([USDC, ROUTER]);
});
