export interface TextPart {
  start: number;
  text: string;
  isFolders: boolean;
}

/** Only a plain name may be hidden: no shell syntax, no `..`, and no folder such as `.ssh`. */
const FOLDER = String.raw`[/\\][A-Za-z\d_@][\w.@+-]*`;
/** The first three or more folders of an absolute path. */
const FOLDERS = new RegExp(
  String.raw`((?<=^|[\s"'=])(?:~|[A-Za-z]:)?(?:${FOLDER}){3,}(?=[/\\][\w.]))`,
);

/** Cuts the folders of long paths out of a text, so that a narrow row can show the files' names. */
export function splitAtFolders(text: string): TextPart[] {
  let start = 0;
  return text.split(FOLDERS).map((part, index) => {
    start += part.length;
    return { start: start - part.length, text: part, isFolders: index % 2 === 1 };
  });
}
