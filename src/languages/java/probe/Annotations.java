package testloop.probe;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** Annotations by simple name, each with those of its attributes that are plain, as lists of texts. */
final class Annotations {
  private Annotations() {}

  static Json of(AnnotatedElement element) {
    Json all = new Json();
    for (Annotation annotation : element.getAnnotations()) {
      Json attributes = new Json();
      for (Method attribute : annotation.annotationType().getDeclaredMethods()) {
        attributes.with(attribute.getName(), textsOf(annotation, attribute));
      }
      all.with(annotation.annotationType().getSimpleName(), attributes);
    }
    return all;
  }

  private static List<String> textsOf(Annotation annotation, Method attribute) {
    try {
      Object value = attribute.invoke(annotation);
      List<String> texts = new ArrayList<>();
      for (Object item : value instanceof Object[] ? (Object[]) value : new Object[] {value}) {
        if (item instanceof Class) texts.add(((Class<?>) item).getName());
        else if (item instanceof Enum) texts.add(((Enum<?>) item).name());
        else if (Literals.scalar(item) != null && !item.equals("")) texts.add(item.toString());
      }
      return texts.isEmpty() ? null : texts;
    } catch (ReflectiveOperationException | IllegalArgumentException hidden) {
      return null;
    }
  }
}
