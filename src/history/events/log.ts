import type { Hex } from "../../core/hash.ts";
import type { Address } from "../../protocol/address.ts";

/** A log with all its hex in lower case. Any contract can emit any topics and data. */
export interface EventLog {
  address: Address;
  topics: readonly Hex[];
  data: Hex;
  /** Its position in the block. */
  logIndex: number;
}

const WORD_DIGITS = 64;

export function hasShape(log: EventLog, topicCount: number, wordCount: number): boolean {
  return log.topics.length === topicCount && log.data.length >= 2 + wordCount * WORD_DIGITS;
}

/** A 32-byte word of the data, unsigned. Words past the end read as zero. */
export function wordAt(log: EventLog, index: number): bigint {
  const start = 2 + index * WORD_DIGITS;
  return BigInt(`0x0${log.data.slice(start, start + WORD_DIGITS)}`);
}

export function addressInWord(word: bigint): Address {
  return `0x${BigInt.asUintN(160, word).toString(16).padStart(40, "0")}`;
}

export function addressInTopic(log: EventLog, index: number): Address {
  return `0x${log.topics[index]?.slice(-40)}`;
}
