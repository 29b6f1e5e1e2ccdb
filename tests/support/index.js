export { APP, Machine, SIDECAR, TESTS } from "./machine.js";
export { connect, servers, wrapped } from "./mcp.js";
export { until } from "./wait.js";
export { openWindow } from "./window.js";
