#!/usr/bin/env node
import { exitOnSignals } from "../system/shutdown.ts";

exitOnSignals();
