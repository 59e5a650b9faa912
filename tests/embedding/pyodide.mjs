// Runs in_pyodide.py in 32-bit WebAssembly. Arguments: a folder that holds node_modules/pyodide and
// an unpacked numpy in site/, and the checkout.
import { createRequire } from "node:module";
import { readFileSync } from "node:fs";
import { join } from "node:path";

const [folder, checkout] = process.argv.slice(2);
const { loadPyodide } = createRequire(join(folder, "index.js"))("pyodide");
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/site", join(folder, "site"));
pyodide.mountNodeFS("/checkout", checkout);
pyodide.runPython(`
import sys
sys.dont_write_bytecode = True
sys.path += ["/site", "/checkout"]
`);
try {
  pyodide.runPython(readFileSync(new URL("in_pyodide.py", import.meta.url), "utf8"));
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
