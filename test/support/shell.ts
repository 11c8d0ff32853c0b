import { execFile } from "node:child_process";

/** Runs a program without blocking this process, which may be serving it. */
export function run(program, args, { cwd, env } = {}) {
  return new Promise((resolve) => {
    execFile(program, args, { cwd, env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      resolve({ exitCode: error ? error.code : 0, stdout, stderr }),
    );
  });
}

/** The code blocks of one language in a Markdown text, in order. */
export function codeBlocks(markdown, language) {
  const blocks = markdown.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "gms"));
  return [...blocks].map(([, code]) => code);
}
