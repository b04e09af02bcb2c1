package testloop.runtime;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A class file (JVMS 4.1) whose methods get new code. */
final class ClassFile {
  interface Recoder {
    /** The new content of a Code attribute. */
    byte[] recode(ByteBuffer attribute, boolean isInitialiser) throws IOException;
  }

  final ConstantPool pool;

  private final ByteBuffer in;
  /** The offsets at which the methods and the class's own attributes begin. */
  private final int methods;
  private final int rest;

  ClassFile(byte[] bytes) {
    in = ByteBuffer.wrap(bytes);
    pool = new ConstantPool(bytes);
    in.position(pool.end + 8 + 2 * in.getChar(pool.end + 6));
    skipMembers();
    methods = in.position();
    skipMembers();
    rest = in.position();
  }

  /** Null where the class has none of that name. */
  ByteBuffer attribute(String name) throws IOException {
    in.position(rest);
    for (int attributes = in.getChar(); attributes > 0; attributes--) {
      boolean isWanted = pool.text(in.getChar()).equals(name);
      ByteBuffer block = nextBlock();
      if (isWanted) return block;
    }
    return null;
  }

  byte[] rewritten(Recoder recoder) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    body.write(in.array(), pool.end, methods - pool.end);
    rewriteMethods(new DataOutputStream(body), recoder);
    body.write(in.array(), rest, in.limit() - rest);
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    pool.writeTo(new DataOutputStream(whole));
    body.writeTo(whole);
    return whole.toByteArray();
  }

  void rewriteMethods(DataOutputStream out, Recoder recoder) throws IOException {
    in.position(methods);
    for (int left = Code.copy(in, out); left > 0; left--) {
      Code.copy(in, out);
      boolean isInitialiser = pool.text(Code.copy(in, out)).equals("<clinit>");
      Code.copy(in, out);
      for (int attributes = Code.copy(in, out); attributes > 0; attributes--) {
        boolean isCode = pool.text(Code.copy(in, out)).equals("Code");
        ByteBuffer block = nextBlock();
        byte[] bytes = new byte[block.limit()];
        block.duplicate().get(bytes);
        if (isCode) bytes = recoder.recode(block, isInitialiser);
        out.writeInt(bytes.length);
        out.write(bytes);
      }
    }
  }

  private void skipMembers() {
    for (int members = in.getChar(); members > 0; members--) {
      in.position(in.position() + 6);
      for (int attributes = in.getChar(); attributes > 0; attributes--) {
        in.getChar();
        nextBlock();
      }
    }
  }

  private ByteBuffer nextBlock() {
    int length = in.getInt();
    ByteBuffer block = in.slice().limit(length);
    in.position(in.position() + length);
    return block;
  }
}
