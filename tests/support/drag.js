import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { TESTS } from "./machine.js";
import { start } from "./webdriver.js";

/**
 * Picks files up in another program's window, with the real pointer.
 * Returns `moveTo(x, y, hasArrived)` and `drop()`.
 */
export async function dragFiles(machine, window, paths) {
  const program = machine.path("drag-source");
  const compile = 'cc "$0" -o "$1" $(pkg-config --cflags --libs gtk+-3.0)';
  await machine.run("sh", ["-c", compile, join(TESTS, "support/drag-source.c"), program]);
  const uris = paths.map((path) => pathToFileURL(path).href);
  const env = { ...machine.env, DISPLAY: window.display, NO_AT_BRIDGE: "1" };
  await start(machine, program, uris, { env, stdio: "ignore" });

  const source = ["search", "--sync", "--onlyvisible", "--name", "^Files$"];
  await window.xdotool(...source, "mousemove", "--window", "%1", "50", "50", "mousedown", "1");
  let step = 0;
  return {
    // GTK begins a drag on one movement, and looks for its target on later ones.
    moveTo: (x, y, hasArrived) =>
      window.until(`the drag to reach ${x}, ${y}`, async () => {
        await window.xdotool("mousemove", `${x + (step++ % 2)}`, `${y}`);
        return hasArrived();
      }),
    drop: () => window.xdotool("mouseup", "1"),
  };
}
