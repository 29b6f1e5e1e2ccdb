export interface TextPart {
  start: number;
  text: string;
  isFolders: boolean;
}

/** Three or more folders of an absolute path, up to the slash before its last name. */
const FOLDERS = /((?<=^|[\s"'=])(?:~|[A-Za-z]:)?(?:[/\\][^\s/\\"',]+){3,}(?=[/\\][^\s/\\"',]))/;

/** Cuts the folders of long paths out of a text, so that a narrow row can show the files' names. */
export function splitAtFolders(text: string): TextPart[] {
  let start = 0;
  return text.split(FOLDERS).map((part, index) => {
    start += part.length;
    return { start: start - part.length, text: part, isFolders: index % 2 === 1 };
  });
}
