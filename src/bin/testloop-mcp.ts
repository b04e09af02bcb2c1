#!/usr/bin/env node
import { serveOverStdio } from "../mcp/stdio.ts";
import { exitOnSignals } from "../system/shutdown.ts";
import { PLUGINS } from "./plugins.ts";

exitOnSignals();
serveOverStdio(PLUGINS);
