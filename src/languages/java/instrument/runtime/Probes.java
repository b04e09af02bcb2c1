package testloop.runtime;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToIntFunction;

/** Has a class tell the repair lab's `Meter` of its calls, its loops, its initialiser and, if asked, its lines. */
public final class Probes {
  private static final int SIPUSH = 17, RETURN = 177;

  public boolean hasInitialiser;

  private final ClassFile file;
  private int source = -1;

  public Probes(byte[] bytes) {
    file = new ClassFile(bytes);
  }

  /** `numberOf` gives what `Meter.hit` knows a source file by. */
  public void traceLines(ToIntFunction<String> numberOf) throws IOException {
    ByteBuffer name = file.attribute("SourceFile");
    if (name != null) source = numberOf.applyAsInt(file.pool.text(name.getChar()));
  }

  public byte[] rewritten() throws IOException {
    return file.rewritten((attribute, isInitialiser) -> {
      hasInitialiser |= isInitialiser;
      try {
        return probed(new Code(attribute, file.pool), isInitialiser, true).rewritten();
      } catch (ArithmeticException tooLong) {
        return probed(new Code(attribute, file.pool), isInitialiser, false).rewritten();
      }
    });
  }

  private Code probed(Code code, boolean isInitialiser, boolean hasRoom) throws IOException {
    Map<Integer, Integer> lines = hasRoom && source >= 0 ? code.lines() : new HashMap<>();
    code.open(call(isInitialiser ? "beginLoading" : "burn", "()V"));
    for (int at = 0; at < code.code.limit(); at = code.next(at)) {
      ByteArrayOutputStream before = new ByteArrayOutputStream();
      Integer line = lines.get(at);
      if (line != null) before.write(call("hit", "(II)V", SIPUSH, source >> 8, source, SIPUSH, line >> 8, line));
      if (code.jumpsBack(at)) before.write(call("burn", "()V"));
      if (isInitialiser && code.opcode(at) == RETURN) before.write(call("endLoading", "()V"));
      if (before.size() > 0) code.insert(at, before.toByteArray());
    }
    return code;
  }

  private byte[] call(String name, String descriptor, int... pushing) throws IOException {
    return Code.call(file.pool.method("testloop/lab/Meter", name, descriptor), pushing);
  }
}
