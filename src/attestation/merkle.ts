// The tree is OpenZeppelin's standard one, so their library and MerkleProof.sol accept its proofs.
// Their core functions are used because the classes verify each proof again, at twice the cost.
import { getProof, makeMerkleTree, processProof } from "@openzeppelin/merkle-tree/dist/core.js";
import { encodeAbiParameters, keccak256, parseAbiParameters } from "viem";
import type { Hex } from "../core/hash.ts";
import type { Address } from "../protocol/address.ts";

const LEAF_PARAMETERS = parseAbiParameters(
  "uint32 chainId,address wallet,uint64 toBlock,bytes32 toBlockHash,uint8 score,string grade,string methodVersion,bytes32 reportHash",
);

/** A report's hash does not cover its window, so the leaf names the block that it was graded at. */
export interface Leaf {
  chainId: number;
  wallet: Address;
  toBlock: number;
  toBlockHash: Hex;
  score: number;
  grade: string;
  methodVersion: string;
  reportHash: Hex;
}

/** The proofs are in the order of the leaves. */
export function buildTree(leaves: readonly Leaf[]): { root: Hex; proofs: Hex[][] } {
  const tree = makeMerkleTree(leaves.map(hashLeaf));
  // The library stores the leaves at the end of its array, in reverse.
  const proofs = leaves.map((_, index) => getProof(tree, tree.length - 1 - index) as Hex[]);
  return { root: tree[0] as Hex, proofs };
}

export function rootOf(leaf: Leaf, proof: readonly Hex[]): Hex {
  return processProof(hashLeaf(leaf), [...proof]) as Hex;
}

/** Hashed twice, so that no leaf can pass for an inner node. */
function hashLeaf(leaf: Leaf): Hex {
  const encoded = encodeAbiParameters(LEAF_PARAMETERS, [
    leaf.chainId,
    leaf.wallet,
    BigInt(leaf.toBlock),
    leaf.toBlockHash,
    leaf.score,
    leaf.grade,
    leaf.methodVersion,
    leaf.reportHash,
  ]);
  return keccak256(keccak256(encoded));
}
