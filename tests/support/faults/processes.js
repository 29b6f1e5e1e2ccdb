import { readdirSync, readFileSync, readlinkSync } from "node:fs";

/** What `read` gives, or nothing when the process has ended meanwhile. */
function unlessGone(read) {
  try {
    return read();
  } catch (error) {
    if (!["ENOENT", "ESRCH", "EACCES"].includes(error.code)) throw error;
  }
}

/** The running processes that work in `folder`, which children inherit however they detach. */
export function processesIn(folder) {
  const pids = readdirSync("/proc").map(Number).filter(Boolean);
  return pids.filter((pid) => unlessGone(() => readlinkSync(`/proc/${pid}/cwd`)) === folder);
}

export const nameOf = (pid) => unlessGone(() => readFileSync(`/proc/${pid}/comm`, "utf8").trim());

export const kill = (pid, signal = "SIGKILL") => unlessGone(() => process.kill(pid, signal));

/** What a leak would raise. Pages of files are left out, since the system takes them back. */
export function usage(pid) {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const field = (name) => Number(status.match(new RegExp(`^${name}:\\s+(\\d+)`, "m"))[1]);
  const handles = readdirSync(`/proc/${pid}/fd`).length;
  return { kb: field("RssAnon") + field("VmSwap"), handles, threads: field("Threads") };
}
