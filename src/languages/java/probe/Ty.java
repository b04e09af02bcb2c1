package testloop.probe;

import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A type with no variable left in it. As text it reads like source, with binary names: `a.Box$Lid<int[]>`. */
final class Ty {
  static final Ty OBJECT = new Ty(Object.class);
  private static final List<Class<?>> PRIMITIVES =
      List.of(int.class, long.class, short.class, byte.class, char.class, double.class, float.class, boolean.class,
          void.class);
  /** A type variable stands for the first of these that its bounds admit. */
  private static final List<Class<?>> STAND_INS = List.of(String.class, Integer.class, DayOfWeek.class);

  final Class<?> raw;
  /** For an array, the type of its items. */
  final List<Ty> args;
  private final String wildcard;
  private Map<Type, Ty> bindings;

  Ty(Class<?> raw) {
    this(raw, raw.isArray() ? List.of(new Ty(raw.getComponentType())) : List.of(), "");
  }

  private Ty(Class<?> raw, List<Ty> args, String wildcard) {
    this.raw = raw;
    this.args = args;
    this.wildcard = wildcard;
  }

  /** The class, with a stand-in for each of its type variables. */
  static Ty usual(Class<?> raw) {
    List<Ty> args = new ArrayList<>();
    for (TypeVariable<?> variable : raw.getTypeParameters()) args.add(standIn(variable));
    return new Ty(raw, args, "");
  }

  static Ty parse(String text, ClassLoader loader) throws ClassNotFoundException {
    if (text.equals("?")) return OBJECT;
    if (text.startsWith("?")) return parse(text.substring(text.indexOf(' ', 2) + 1), loader);
    if (text.endsWith("[]")) return parse(text.substring(0, text.length() - 2), loader).array();
    for (Class<?> primitive : PRIMITIVES) if (primitive.getName().equals(text)) return new Ty(primitive);
    int open = text.indexOf('<');
    if (open < 0) return new Ty(Class.forName(text, false, loader));
    List<Ty> args = new ArrayList<>();
    for (int at = open + 1, start = at, depth = 0; at < text.length(); at++) {
      char one = text.charAt(at);
      if (depth == 0 && (one == ',' || one == '>')) {
        args.add(parse(text.substring(start, at), loader));
        start = at + 1;
      }
      depth += one == '<' ? 1 : one == '>' ? -1 : 0;
    }
    return new Ty(Class.forName(text.substring(0, open), false, loader), args, "");
  }

  Ty arg(int index) {
    return index < args.size() ? args.get(index).plain() : OBJECT;
  }

  Ty plain() {
    return wildcard.isEmpty() ? this : new Ty(raw, args, "");
  }

  /** A type that one of this type's members declares, as it is here. */
  Ty resolve(Type type) {
    if (bindings == null) {
      bindings = new HashMap<>();
      bind(this);
    }
    return substitute(type).plain();
  }

  /** This type as one of its supertypes. */
  Ty as(Class<?> above) {
    List<Ty> given = new ArrayList<>();
    for (TypeVariable<?> variable : above.getTypeParameters()) given.add(resolve(variable));
    return new Ty(above, given, "");
  }

  boolean accepts(Ty other) {
    if (!raw.isAssignableFrom(other.raw)) return false;
    if (raw.isArray()) return true;
    Ty seen = other.as(raw);
    for (int at = 0; at < args.size(); at++) {
      Ty wanted = args.get(at);
      Ty given = seen.arg(at);
      boolean fits =
          wanted.wildcard.equals("? super ") ? given.raw.isAssignableFrom(wanted.raw)
              : wanted.wildcard.isEmpty() ? wanted.raw == given.raw : wanted.raw.isAssignableFrom(given.raw);
      if (!fits) return false;
    }
    return true;
  }

  private void bind(Ty type) {
    TypeVariable<?>[] variables = type.raw.getTypeParameters();
    for (int at = 0; at < variables.length; at++) {
      bindings.putIfAbsent(variables[at], type.args.isEmpty() ? new Ty(erased(variables[at])) : type.arg(at));
    }
    if (type.raw.getGenericSuperclass() != null) bind(substitute(type.raw.getGenericSuperclass()));
    for (Type above : type.raw.getGenericInterfaces()) bind(substitute(above));
  }

  private Ty substitute(Type type) {
    if (type instanceof Class) return new Ty((Class<?>) type);
    if (type instanceof GenericArrayType) {
      return substitute(((GenericArrayType) type).getGenericComponentType()).array();
    }
    if (type instanceof TypeVariable) {
      // As in a repository's `<S extends T> S save(S)`.
      Type known = bindings.containsKey(type) ? type : ((TypeVariable<?>) type).getBounds()[0];
      return bindings.containsKey(known) ? bindings.get(known) : standIn((TypeVariable<?>) type);
    }
    if (type instanceof WildcardType) {
      Type[] lower = ((WildcardType) type).getLowerBounds();
      Ty bound = substitute(lower.length > 0 ? lower[0] : ((WildcardType) type).getUpperBounds()[0]);
      return new Ty(bound.raw, bound.args, lower.length > 0 ? "? super " : "? extends ");
    }
    List<Ty> given = new ArrayList<>();
    for (Type arg : ((ParameterizedType) type).getActualTypeArguments()) given.add(substitute(arg));
    return new Ty(erased(type), given, "");
  }

  private Ty array() {
    return new Ty(Array.newInstance(raw, 0).getClass(), List.of(this), "");
  }

  private static Ty standIn(TypeVariable<?> variable) {
    for (Class<?> candidate : STAND_INS) {
      boolean fits = true;
      for (Type bound : variable.getBounds()) fits &= erased(bound).isAssignableFrom(candidate);
      if (fits) return new Ty(candidate);
    }
    return new Ty(erased(variable) == Throwable.class ? RuntimeException.class : erased(variable));
  }

  private static Class<?> erased(Type type) {
    if (type instanceof ParameterizedType) return (Class<?>) ((ParameterizedType) type).getRawType();
    if (type instanceof TypeVariable) return erased(((TypeVariable<?>) type).getBounds()[0]);
    return type instanceof Class ? (Class<?>) type : Object.class;
  }

  @Override
  public String toString() {
    if (raw == Object.class && wildcard.equals("? extends ")) return "?";
    StringBuilder out = new StringBuilder(wildcard);
    if (raw.isArray()) return out.append(args.get(0)).append("[]").toString();
    out.append(raw.getName());
    for (int at = 0; at < args.size(); at++) out.append(at == 0 ? '<' : ',').append(args.get(at));
    return (args.isEmpty() ? out : out.append('>')).toString();
  }
}
