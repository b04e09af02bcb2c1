// Preloaded into the server under load. It reports what is live, which resident size alone would blur with garbage.
process.on("message", () => {
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  process.send({ live: heapUsed + external, rss, handles: process.getActiveResourcesInfo().length });
});
// A benchmark that is interrupted leaves no server behind.
process.on("disconnect", () => process.exit(1));
process.channel.unref();
