package testloop.runtime;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** The constants of a class file (JVMS 4.4), and those that we add. */
final class ConstantPool {
  private static final int UTF8 = 1;
  private static final int CLASS = 7;
  private static final int STRING = 8;
  private static final int METHOD = 10;
  private static final int NAME_AND_TYPE = 12;
  private static final int HANDLE = 15;
  /** By tag. */
  private static final int[] SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

  /** The offset at which the pool ends. */
  final int end;

  private final ByteBuffer file;
  private final int[] offsets;
  private final ByteArrayOutputStream added = new ByteArrayOutputStream();
  private final Map<String, Integer> methods = new HashMap<>();
  private int count;

  ConstantPool(byte[] bytes) {
    file = ByteBuffer.wrap(bytes);
    count = file.getChar(8);
    offsets = new int[count];
    int at = 10;
    for (int index = 1; index < count; index++) {
      int tag = bytes[at];
      offsets[index] = at + 1;
      at += 1 + (tag == UTF8 ? 2 + file.getChar(at + 1) : SIZES[tag]);
      if (SIZES[tag] == 8) index++;
    }
    end = at;
  }

  /** One of the two indexes that an entry consists of. */
  int part(int index, int which) {
    return file.getChar(offsets[index] + 2 * which);
  }

  String text(int index) throws IOException {
    return new DataInputStream(new ByteArrayInputStream(file.array(), offsets[index], file.limit())).readUTF();
  }

  /** The text of a string constant, and null for any other. */
  String string(int index) throws IOException {
    return file.get(offsets[index] - 1) == STRING ? text(part(index, 0)) : null;
  }

  String superclass() throws IOException {
    int index = file.getChar(end + 4);
    return index == 0 ? null : text(part(index, 0));
  }

  String ownerOf(int member) throws IOException {
    return text(part(part(member, 0), 0));
  }

  /** A member's name and descriptor. */
  String signatureOf(int member) throws IOException {
    return text(part(part(member, 1), 0)) + text(part(part(member, 1), 1));
  }

  /** The member that a method handle stands for, and 0 for any other constant. */
  int handled(int index) {
    return file.get(offsets[index] - 1) == HANDLE ? file.getChar(offsets[index] + 1) : 0;
  }

  int method(String owner, String name, String descriptor) throws IOException {
    Integer known = methods.get(owner + name);
    if (known != null) return known;
    int index = add(METHOD, add(CLASS, add(owner)), add(NAME_AND_TYPE, add(name), add(descriptor)));
    methods.put(owner + name, index);
    return index;
  }

  private int add(String text) throws IOException {
    added.write(UTF8);
    new DataOutputStream(added).writeUTF(text);
    return count++;
  }

  private int add(int tag, int... parts) throws IOException {
    added.write(tag);
    for (int part : parts) new DataOutputStream(added).writeShort(part);
    return count++;
  }

  /** Writes the file from its start to the end of the pool. */
  void writeTo(DataOutputStream out) throws IOException {
    if (count > 0xffff) throw new IOException("it has too many constants");
    out.write(file.array(), 0, 8);
    out.writeShort(count);
    out.write(file.array(), 10, end - 10);
    added.writeTo(out);
  }
}
