// Prints the report of the hex-cross module that lies beside this file.

import { readFileSync } from "node:fs";
import { initSync, report } from "./hex_cross.js";

initSync({ module: readFileSync(new URL("hex_cross_bg.wasm", import.meta.url)) });
process.stdout.write(report());
