package testloop.runtime;

import static testloop.runtime.Code.call;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Gives a class fuel, a guard before each hazard, and a listener before each call that compares texts. */
final class Rewriter {
  private static final int BIPUSH = 16, LDC = 18, LDC_W = 19, POP = 87, POP2 = 88;
  private static final int DUP = 89, DUP_X1 = 90, DUP_X2 = 91, DUP2 = 92, DUP2_X1 = 93, SWAP = 95;
  private static final int RETURN = 177, GET_STATIC = 178, PUT_STATIC = 179, PUT_FIELD = 181;
  private static final int INVOKE_VIRTUAL = 182, INVOKE_STATIC = 184;
  private static final int INVOKE_INTERFACE = 185, INVOKE_DYNAMIC = 186, NEW_ARRAY = 188, NEW_OBJECT_ARRAY = 189;
  private static final String ONE = "(Ljava/lang/Object;)V";
  private static final String TWO = "(Ljava/lang/Object;Ljava/lang/Object;)V";
  private static final String TEXT = "Ljava/lang/(String|CharSequence|Object);";
  /** Pairs of a method of `Guards`, and the calls whose first two operands it is shown. */
  private static final Object[][] LISTENERS = {
    {"compared", Pattern.compile("java/(lang/(String|Character|Integer|Long|Object)\\.(equals|contentEquals|compareTo)\\w*\\(" + TEXT + "\\)|util/Objects\\.equals)")},
    {"sought", Pattern.compile("java/lang/String(Builder)?\\.(startsWith|endsWith|contains|indexOf|lastIndexOf|replace)\\(" + TEXT + "(I|" + TEXT + ")?\\)")},
    {"soughtChar", Pattern.compile("java/lang/String\\.(indexOf|lastIndexOf|replace)\\([IC]{1,2}\\)")},
    {"matched", Pattern.compile("java/util/regex/Pattern\\.(matcher|matches|split)\\((" + TEXT + "){1,2}\\)")},
    {"matchedBy", Pattern.compile("java/lang/String\\.(matches|split|replaceAll|replaceFirst)\\(")},
    {"lookedUp", Pattern.compile("java/util/\\w*(Map\\.(get|getOrDefault|containsKey)|(Set|List|Collection)\\.contains)\\(")},
  };

  /** These stamp each line with the time and read their settings, and none of that reaches a result. */
  private static final Pattern LOGGERS =
      Pattern.compile("ch\\.qos\\.logback\\.|org\\.(slf4j|tinylog|jboss\\.log\\w+|apache\\.(log4j|logging|commons\\.logging))\\.");

  /**
   * What carries a request to a controller, and makes stubs. It needs more fuel to start than a case has, and like a
   * logger it reads the clock and its settings for itself. Its effects stay guarded.
   */
  private static final Pattern FRAMEWORKS =
      Pattern.compile("org\\.springframework\\.(web|test|mock|core|beans|context|http|util|validation|format|ui|expression|aop|asm|data\\.(web|util))\\."
          + "|(com\\.fasterxml|tools\\.jackson|net\\.bytebuddy|io\\.micrometer|org\\.(objenesis|apache\\.el|hibernate\\.validator))\\."
          + "|(jakarta|javax)\\.(servlet|validation|el|xml\\.bind)\\.|org\\.glassfish\\.jaxb\\.|com\\.sun\\.(xml|istack)\\.");
  private static final Pattern OPENS = Pattern.compile("java/net/(URL\\.openConnection|URLConnection\\.getInputStream)\\(\\)");

  private static final Pattern NOW = Pattern.compile("java/time/\\w+\\.now\\(\\)");

  private final boolean isApplication;
  private final boolean isFramework;
  private final boolean isLogger;
  private final ClassFile file;
  private final ConstantPool pool;
  private final UnaryOperator<String> platformBase;
  private final Map<Integer, byte[]> beforeCall = new HashMap<>();
  private final Map<Integer, Hazard> hazards = new HashMap<>();
  /** Static fields that are filled from the clock or the like as the class loads. */
  private final Map<Integer, Hazard> tainted = new HashMap<>();
  private int[] bootstraps = {};

  /** `platformBase` gives the class of the JDK that a class descends from. */
  Rewriter(String name, byte[] bytes, UnaryOperator<String> platformBase, boolean isApplication) {
    this.isLogger = LOGGERS.matcher(name).lookingAt() || isApplication && FRAMEWORKS.matcher(name).lookingAt();
    this.isApplication = isApplication;
    this.isFramework = isApplication && isLogger;
    this.file = new ClassFile(bytes);
    this.pool = file.pool;
    this.platformBase = platformBase;
  }

  byte[] rewritten() throws IOException {
    findBootstraps();
    // The static initialiser comes last, but says which fields the methods before it are not to read.
    file.rewriteMethods(
        new DataOutputStream(new ByteArrayOutputStream()), (code, isInitialiser) -> isInitialiser ? rewriteCode(code, true) : new byte[0]);
    return file.rewritten(this::rewriteCode);
  }

  /** Notes, for each lambda and method reference, the method that it stands for. */
  private void findBootstraps() throws IOException {
    ByteBuffer block = file.attribute("BootstrapMethods");
    if (block == null) return;
    bootstraps = new int[block.getChar()];
    for (int i = 0; i < bootstraps.length; i++) {
      block.getChar();
      for (int left = block.getChar(); left > 0; left--) bootstraps[i] = Math.max(bootstraps[i], pool.handled(block.getChar()));
    }
  }

  private byte[] rewriteCode(ByteBuffer attribute, boolean isInitialiser) throws IOException {
    try {
      return guarded(new Code(attribute, pool), isInitialiser, true).rewritten();
    } catch (ArithmeticException tooLong) {
      return guarded(new Code(attribute, pool), isInitialiser, false).rewritten();
    }
  }

  private Code guarded(Code code, boolean isInitialiser, boolean hasRoom) throws IOException {
    byte[] burn = isFramework ? new byte[0] : call(pool.method("testloop/runtime/Run", "burn", "()V"));
    code.open(isInitialiser ? call(guard("beginLoading", "()V")) : burn);
    Hazard pending = null;
    for (int before = 0, at = 0; at < code.code.limit(); before = at, at = code.next(at)) {
      int opcode = code.opcode(at);
      int operand = opcode >= GET_STATIC && opcode <= INVOKE_DYNAMIC ? code.code.getChar(at + 1) : 0;
      boolean isCall = opcode >= INVOKE_VIRTUAL && opcode <= INVOKE_INTERFACE;
      Hazard hazard = null;
      if (isCall && !pushesLineSeparator(code, before)) hazard = hazardOf(operand);
      else if (opcode == INVOKE_DYNAMIC) hazard = hazardOf(bootstraps[pool.part(operand, 0)]);
      else if (opcode == GET_STATIC) hazard = tainted.get(operand);

      if (isFramework && isCall && hazard == Hazard.NETWORK
          && OPENS.matcher(pool.ownerOf(operand) + "." + pool.signatureOf(operand)).lookingAt()) {
        code.insert(at, call(guard("open", ONE), DUP));
      } else if (isCall && !isInitialiser && hazard == Hazard.CLOCK && (isApplication || isStamp(code, at))
          && NOW.matcher(pool.ownerOf(operand) + "." + pool.signatureOf(operand)).lookingAt()) {
        String owner = pool.ownerOf(operand);
        int overload = pool.method(owner, "now", "(Ljava/time/Clock;)L" + owner + ";");
        code.redirect(at, call(guard("clock", "()Ljava/time/Clock;")), overload);
      } else if (hazard != null) {
        code.insert(at, call(guard("meet", "(I)V"), BIPUSH, hazard.ordinal()));
        // A method reference that is made while loading is called later, with no guard. A property is mostly a switch.
        if (hazard.kind == Hazard.Kind.VOLATILE && hazard != Hazard.PROPERTY || !isCall) pending = hazard;
      } else if (isInitialiser && opcode == PUT_STATIC) {
        if (pending != null) tainted.put(operand, pending);
        pending = null;
      } else if (isInitialiser && opcode == RETURN) {
        code.insert(at, call(guard("endLoading", "()V")));
      } else if (code.jumpsBack(at)) {
        code.insert(at, burn);
      } else if (hasRoom && !isInitialiser && (opcode == NEW_ARRAY || opcode == NEW_OBJECT_ARRAY)) {
        code.insert(at, call(guard("allocate", "(I)V"), DUP));
      } else if (hasRoom && isCall) {
        if (!beforeCall.containsKey(operand)) beforeCall.put(operand, listenerFor(operand, opcode == INVOKE_STATIC));
        code.insert(at, beforeCall.get(operand));
      }
    }
    return code;
  }

  /** Whether a call's result goes straight into a field, as an object's time of creation does. */
  private static boolean isStamp(Code code, int at) {
    return code.opcode(code.next(at)) == PUT_FIELD;
  }

  /** The one system property that a test may depend on, as it may on System.lineSeparator. */
  private boolean pushesLineSeparator(Code code, int at) throws IOException {
    int opcode = code.opcode(at);
    if (opcode != LDC && opcode != LDC_W) return false;
    int call = code.next(at);
    return "line.separator".equals(pool.string(opcode == LDC ? code.opcode(at + 1) : code.code.getChar(at + 1)))
        && pool.signatureOf(code.code.getChar(call + 1)).startsWith("getProperty(");
  }

  private Hazard hazardOf(int method) throws IOException {
    if (method == 0) return null;
    if (!hazards.containsKey(method)) {
      String owner = pool.ownerOf(method);
      String signature = pool.signatureOf(method);
      // A constructor is not inherited: its own call of super() is guarded.
      String base = signature.startsWith("<") ? owner : platformBase.apply(owner);
      Hazard hazard = Hazard.of(base + "." + signature);
      hazards.put(method, isLogger && hazard != null && hazard.kind != Hazard.Kind.EFFECT ? null : hazard);
    }
    return hazards.get(method);
  }

  private byte[] listenerFor(int method, boolean isStatic) throws IOException {
    String owner = pool.ownerOf(method);
    if (!owner.startsWith(isLogger ? "java/lang/reflect/" : "java/")) return null;
    String name = owner + "." + pool.signatureOf(method);
    if (name.startsWith("java/lang/reflect/Method.invoke(")) return call(guard("reflect", ONE), DUP2_X1, POP2, DUP_X2);
    if (name.startsWith("java/lang/reflect/Constructor.newInstance(")) return call(guard("reflect", ONE), SWAP, DUP_X1);
    for (Object[] listener : LISTENERS) {
      if (!((Pattern) listener[1]).matcher(name).lookingAt()) continue;
      String parameters = name.substring(name.indexOf('(') + 1, name.indexOf(')'));
      int operands = parameters.replaceAll("L[^;]+;", "L").length() + (isStatic ? 0 : 1);
      int hook = guard((String) listener[0], listener[0].equals("soughtChar") ? "(Ljava/lang/Object;I)V" : TWO);
      return operands == 2 ? call(hook, DUP2) : operands == 3 ? call(hook, DUP_X2, POP, DUP2_X1) : null;
    }
    return null;
  }

  private int guard(String name, String descriptor) throws IOException {
    return pool.method("testloop/runtime/Guards", name, descriptor);
  }
}
