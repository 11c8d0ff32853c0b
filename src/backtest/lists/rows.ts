import { type Address, lowerAddress } from "../../protocol/address.ts";

/** What a list holds in the place of one address. */
export interface Row {
  /** The line in a text file, or the position among a JSON file's entries. From 1. */
  row: number;
  text: string;
}

/** The file cannot be read without guessing. The message is a clause that can follow "because". */
export class UnreadableListError extends Error {
  override name = "UnreadableListError";
}

/** Quotes and marks that editors and spreadsheets leave, a chain prefix, and a remark after. */
const ADDRESS_CELL =
  /^[\s\p{Cf}"'`‘’“”=*-]*(?:[a-z0-9][a-z0-9-]{0,31}:){0,2}(0x[0-9a-f]{40})(?![0-9a-z])/iu;

/** Lists are often re-cased by hand, so a wrong checksum does not make a row bad. */
export function addressIn(cell: string): Address | undefined {
  const digits = ADDRESS_CELL.exec(cell)?.[1];
  return digits === undefined ? undefined : lowerAddress(digits);
}

export const isAddressCell = (cell: string) => ADDRESS_CELL.test(cell);

/** From the surest name for a list's own addresses to the least. */
const ADDRESS_NAMES = [
  /^address(es)?$/,
  /^(eth|ethereum|evm|wallet|account)?(address|addresses|addr|wallet|wallets|account|accounts)$/,
  /addr|wallet/,
];

/** The one column or key whose name says that it holds the addresses. */
export function namedForAddresses<T>(candidates: readonly T[], nameOf: (candidate: T) => string) {
  for (const pattern of ADDRESS_NAMES) {
    const named = candidates.filter((candidate) =>
      pattern.test(
        nameOf(candidate)
          .toLowerCase()
          .replace(/[^a-z]/g, ""),
      ),
    );
    if (named.length > 0) return named.length === 1 ? named[0] : undefined;
  }
  return undefined;
}

export function ambiguous(names: readonly string[]): UnreadableListError {
  const shown = names.slice(0, 4).map((name) => JSON.stringify(name.slice(0, 30)));
  return new UnreadableListError(
    `it has addresses under ${shown.join(" and ")}; name the listed ones "address"`,
  );
}
