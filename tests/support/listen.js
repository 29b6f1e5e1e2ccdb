import { spawn } from "node:child_process";
import { once } from "node:events";
import { SIDECAR } from "./machine.js";
import { until } from "./wait.js";

/** Starts `midwire --listen` on a free port. `stop` resolves to its exit code. */
export async function listenFor(machine, url, ...args) {
  const proxy = spawn(SIDECAR, ["--url", url, "--listen", "127.0.0.1:0", ...args], {
    env: machine.env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exit = once(proxy, "exit");
  const stop = async () => {
    proxy.kill();
    return (await exit)[0];
  };
  machine.defer(stop);
  let said = "";
  proxy.stderr.on("data", (text) => {
    said += text;
  });
  return { url: await until("the address", () => said.match(/listening on (\S+) /)?.[1]), stop };
}
