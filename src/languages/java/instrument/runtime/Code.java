package testloop.runtime;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * A method's Code attribute (JVMS 4.7.3), with instructions put in front of some of its own. They leave the stack as it
 * was and never jump, so every frame stays true. They come in fours, so every switch stays aligned.
 */
final class Code {
  private static final int TABLE_SWITCH = 170;
  private static final int LOOKUP_SWITCH = 171;
  private static final int INVOKE_STATIC = 184;
  private static final int WIDE = 196;
  private static final int IINC = 132;
  private static final int EXTRA_STACK = 2;
  /** The length of each instruction, by opcode. */
  private static final String LENGTHS =
      "1111111111111111" + "2323322222111111" + "1111111111111111" + "1111112222211111"
          + "1111111111111111" + "1111111111111111" + "1111111111111111" + "1111111111111111"
          + "1111311111111111" + "1111111113333333" + "3333333332001111" + "1133333335532311"
          + "3311043355";

  final ByteBuffer code;

  private final ByteBuffer attribute;
  private final ConstantPool pool;
  private final byte[][] inserted;
  /** By old offset: where what was put in front of an instruction now starts, and where it does itself. */
  private final int[] starts;
  private final int[] places;
  private final Map<Integer, Integer> redirected = new HashMap<>();
  private byte[] opening = {};

  Code(ByteBuffer attribute, ConstantPool pool) {
    this.attribute = attribute;
    this.pool = pool;
    int length = attribute.getInt(4);
    code = attribute.duplicate().position(8).limit(8 + length).slice();
    inserted = new byte[length + 1][];
    starts = new int[length + 1];
    places = new int[length + 1];
  }

  int opcode(int at) {
    return code.get(at) & 0xff;
  }

  int next(int at) {
    int opcode = opcode(at);
    int table = at + 4 & ~3;
    if (opcode == TABLE_SWITCH) return table + 12 + 4 * (code.getInt(table + 8) - code.getInt(table + 4) + 1);
    if (opcode == LOOKUP_SWITCH) return table + 8 + 8 * code.getInt(table + 4);
    if (opcode == WIDE) return at + (opcode(at + 1) == IINC ? 6 : 4);
    return at + LENGTHS.charAt(opcode) - '0';
  }

  private boolean isShortJump(int at) {
    int opcode = opcode(at);
    return opcode >= 153 && opcode <= 168 || opcode == 198 || opcode == 199;
  }

  boolean jumpsBack(int at) {
    return isShortJump(at) ? code.getShort(at + 1) <= 0 : opcode(at) == 200 && code.getInt(at + 1) <= 0;
  }

  /** By offset, the source lines that begin there. */
  Map<Integer, Integer> lines() throws IOException {
    Map<Integer, Integer> lines = new HashMap<>();
    ByteBuffer in = attribute.duplicate().position(8 + code.limit());
    in.position(in.getChar() * 8 + in.position());
    for (int attributes = in.getChar(); attributes > 0; attributes--) {
      boolean isLines = pool.text(in.getChar()).equals("LineNumberTable");
      int end = in.getInt() + in.position();
      for (int left = isLines ? in.getChar() : 0; left > 0; left--) lines.put((int) in.getChar(), (int) in.getChar());
      in.position(end);
    }
    return lines;
  }

  void open(byte[] instructions) {
    opening = instructions;
  }

  void insert(int at, byte[] instructions) {
    inserted[at] = instructions;
  }

  /** Has a call go to an overload, whose further argument the inserted instructions push. */
  void redirect(int at, byte[] pushing, int method) {
    insert(at, pushing);
    redirected.put(at, method);
  }

  /** Throws an `ArithmeticException` where the method has outgrown the format. */
  byte[] rewritten() throws IOException {
    int shift = opening.length;
    for (int at = 0; at <= code.limit(); at++) {
      starts[at] = at + shift;
      shift += inserted[at] == null ? 0 : inserted[at].length;
      places[at] = at + shift;
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeShort(attribute.getChar(0) + EXTRA_STACK);
    out.writeShort(attribute.getChar(2));
    if (code.limit() + shift > 0xffff) throw new ArithmeticException("a method is too long");
    out.writeInt(code.limit() + shift);
    out.write(instructions(code.limit() + shift));
    ByteBuffer in = attribute.duplicate().position(8 + code.limit());
    for (int handlers = copy(in, out); handlers > 0; handlers--) {
      for (int i = 0; i < 3; i++) out.writeShort(starts[in.getChar()]);
      copy(in, out);
    }
    for (int attributes = copy(in, out); attributes > 0; attributes--) {
      String name = pool.text(copy(in, out));
      int end = in.getInt() + in.position();
      byte[] moved = moved(name, in);
      out.writeInt(moved.length);
      out.write(moved);
      in.position(end);
    }
    return bytes.toByteArray();
  }

  private byte[] instructions(int length) {
    ByteBuffer out = ByteBuffer.allocate(length).put(opening);
    for (int at = 0; at < code.limit(); at = next(at)) {
      if (inserted[at] != null) out.put(inserted[at]);
      out.put(code.duplicate().position(at).limit(next(at)));
      if (redirected.containsKey(at)) out.putShort(places[at] + 1, redirected.get(at).shortValue());
      int opcode = opcode(at);
      int table = at + 4 & ~3;
      if (isShortJump(at)) {
        int jump = starts[at + code.getShort(at + 1)] - places[at];
        if (jump != (short) jump) throw new ArithmeticException("a method is too long");
        out.putShort(places[at] + 1, (short) jump);
      } else if (opcode == 200 || opcode == 201) {
        moveWideJump(out, at, at + 1);
      } else if (opcode == TABLE_SWITCH || opcode == LOOKUP_SWITCH) {
        moveWideJump(out, at, table);
        for (int slot = table + 12; slot < next(at); slot += opcode == TABLE_SWITCH ? 4 : 8) moveWideJump(out, at, slot);
      }
    }
    return out.array();
  }

  private void moveWideJump(ByteBuffer out, int at, int slot) {
    out.putInt(slot - at + places[at], starts[at + code.getInt(slot)] - places[at]);
  }

  /** Tables other than those of frames and lines serve debuggers, and are emptied. */
  private byte[] moved(String name, ByteBuffer in) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    if (name.equals("StackMapTable")) {
      moveFrames(in, out);
    } else if (name.equals("LineNumberTable")) {
      for (int lines = copy(in, out); lines > 0; lines--) {
        out.writeShort(starts[in.getChar()]);
        copy(in, out);
      }
    } else {
      out.writeShort(0);
    }
    return bytes.toByteArray();
  }

  private void moveFrames(ByteBuffer in, DataOutputStream out) throws IOException {
    int at = -1;
    int written = -1;
    for (int frames = copy(in, out); frames > 0; frames--) {
      int type = in.get() & 0xff;
      at += 1 + (type < 128 ? type % 64 : in.getChar());
      // The compact forms become the extended ones, which have room for any distance.
      type = type < 64 ? 251 : type < 128 ? 247 : type;
      out.write(type);
      out.writeShort(starts[at] - written - 1);
      written = starts[at];
      if (type == 255) moveTypes(copy(in, out), in, out);
      moveTypes(type == 255 ? copy(in, out) : type == 247 ? 1 : type - 251, in, out);
    }
  }

  private void moveTypes(int count, ByteBuffer in, DataOutputStream out) throws IOException {
    for (int i = 0; i < count; i++) {
      int tag = in.get();
      out.write(tag);
      if (tag == 7) copy(in, out);
      // An object that is not constructed yet is known by the place of its `new`.
      if (tag == 8) out.writeShort(places[in.getChar()]);
    }
  }

  static int copy(ByteBuffer in, DataOutputStream out) throws IOException {
    int value = in.getChar();
    out.writeShort(value);
    return value;
  }

  /** Instructions that push the arguments, then the call, padded with no-ops. */
  static byte[] call(int method, int... pushing) {
    ByteBuffer bytes = ByteBuffer.allocate(pushing.length + 6 & ~3);
    Arrays.stream(pushing).forEach(one -> bytes.put((byte) one));
    return bytes.put((byte) INVOKE_STATIC).putShort((short) method).array();
  }
}
