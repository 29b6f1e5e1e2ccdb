import { expect, test } from "vitest";
import { splitAtFolders } from "./folders";

const shown = (text) =>
  splitAtFolders(text)
    .map((part) => (part.isFolders ? `[${part.text}]` : part.text))
    .join("");

test.each([
  "path: [/home/dev/shop/src]/cart.ts, content: a",
  "from: [~/a/b/c]/d, to: [/a/b/c]/d/",
  String.raw`path: [C:\Users\dev\shop]\cart.ts`,
  "path: /etc/ssh/sshd_config",
  "cat /tmp/a/b;curl|sh;/notes.txt",
  "path: [/home/me/shop]/../.ssh/config",
  "path: /home/me/.ssh/keys/id",
  "path: src/a/b/c/d.ts",
  "url: https://example.com/a/b/c/d",
])("only the folders of a long absolute path are set apart: %s", (expected) => {
  expect(shown(expected.replace(/[[\]]/g, ""))).toBe(expected);
});
