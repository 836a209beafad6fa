#!/usr/bin/env node
// Runs this platform's binary. Hooks name that binary itself, so none waits for Node to start.
const { spawn } = require("node:child_process");

const name = `doberman-guard-${process.platform}-${process.arch}`;

/** @param {string} cause @returns {never} */
function fail(cause) {
  console.error(`error: ${cause}`);
  // An agent refuses the call on this code, if a hook written by hand comes through here.
  process.exit(2);
}

/** @returns {string} */
function binary() {
  try {
    return require.resolve(`${name}/bin/doberman${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    fail(`the package ${name} is missing; install doberman-guard again, with its optional dependencies`);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(error.message));
child.on("exit", (code) => process.exit(code ?? 2));
