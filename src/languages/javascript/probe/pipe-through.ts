/** Sends chunks through a stream and collects what comes out. Tests of streams are printed with a twin of this. */
export async function pipeThrough<In, Out>(stream: TransformStream<In, Out>, chunks: In[]): Promise<Out[]> {
  const output: Out[] = [];
  const source = new ReadableStream<In>({
    start(controller) {
      for (const chunk of chunks) controller.enqueue(chunk);
      controller.close();
    },
  });
  await source.pipeThrough(stream).pipeTo(new WritableStream({ write: (chunk) => void output.push(chunk) }));
  return output;
}
