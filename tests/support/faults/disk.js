import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, statfs } from "node:fs/promises";
import { join } from "node:path";

/** More than the 500 MiB below which recording pauses. A tmpfs takes only what is written. */
const ROOMY = "2g";

/**
 * A `folder` that can run out of room. Midwire sees it when started by `launcher`, and the test
 * at `outside`. `fill(room)` leaves about that many bytes, until `free()`.
 */
export async function smallDisk(machine) {
  const folder = machine.path("disk");
  await mkdir(folder);
  const script = `mount -t tmpfs -o size=${ROOMY} small "$0" && echo && exec cat`;
  const args = ["--map-root-user", "--mount", "sh", "-c", script, folder];
  const holder = spawn("unshare", args, { stdio: ["pipe", "pipe", "ignore"] });
  machine.defer(() => holder.kill());
  const mounted = once(holder.stdout, "data").then(() => true);
  const refused = once(holder, "exit").then(() => false);
  const hasNamespace = await Promise.race([mounted, refused]);
  return hasNamespace ? tmpfs(machine, folder, holder.pid) : sizeLimit(machine, folder);
}

function tmpfs(machine, folder, pid) {
  const entering = ["--target", `${pid}`, "--user", "--mount", "--preserve-credentials"];
  const outside = join(`/proc/${pid}/root`, folder);
  const resize = (size) => {
    const options = ["--options-mode=ignore", "-o", `remount,size=${size}`];
    return machine.run("nsenter", [...entering, "mount", ...options, folder]);
  };
  return {
    kind: "a full tmpfs",
    folder,
    outside,
    launcher: ["nsenter", ...entering],
    async fill(room) {
      const { blocks, bfree, bsize } = await statfs(outside);
      await resize((blocks - bfree) * bsize + room);
    },
    free: () => resize(ROOMY),
  };
}

/** Where users may not make namespaces. It reaches a running process only by its `pid`. */
function sizeLimit(machine, folder) {
  const ignoringSignal = ["env", "--ignore-signal=XFSZ"];
  const disk = {
    kind: "a file size limit",
    folder,
    outside: folder,
    launcher: ignoringSignal,
    async fill(room, pid) {
      disk.launcher = [...ignoringSignal, "prlimit", `--fsize=${room}:`];
      if (pid) await machine.run("prlimit", [`--pid=${pid}`, `--fsize=${room}:`]);
    },
    free: (pid) => disk.fill("unlimited", pid),
  };
  return disk;
}
