const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

/** The same text as editors and shells save it. */
export const ENCODINGS = {
  "a BOM": (text) => Buffer.from(`\ufeff${text}`),
  CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  "UTF-16 from PowerShell": (text) => utf16(text.replaceAll("\n", "\r\n")),
  "big-endian UTF-16": (text) => utf16(text).swap16(),
};

export const SAVED_FORMS = {
  ...ENCODINGS,
  "a Markdown fence": (text) => Buffer.from(`\`\`\`json\n${text}\n\`\`\`\n`),
};
