package testloop.probe;

import static testloop.probe.Reflect.call;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import testloop.runtime.Run;

/** Sends requests to a controller through a standalone MockMvc, as generator/app/print-route.ts writes them. */
final class Web {
  private static final String ERRORS = "org.springframework.validation.BindingResult.";

  private final Manifest manifest;
  private final Object controller;
  private final Object mvc;
  /** Whether validation turned the last request away. */
  boolean wasRefused;

  Web(Manifest manifest, Json plan, Object controller) throws ReflectiveOperationException {
    this.manifest = manifest;
    this.controller = controller;
    silenceLog();
    Object builder = call(spring("test.web.servlet.setup.MockMvcBuilders"), "standaloneSetup", (Object) new Object[] {controller});
    List<Object> advice = new ArrayList<>();
    for (String name : plan.<String>list("advice")) advice.add(Reflect.make(manifest.type(name).raw));
    call(builder, "setControllerAdvice", (Object) advice.toArray());
    if (plan.is("hasViews")) {
      Object views = Reflect.make(spring("web.servlet.view.InternalResourceViewResolver"), "/templates/", ".html");
      call(builder, "setViewResolvers", Reflect.array(spring("web.servlet.ViewResolver"), views));
    }
    if (plan.is("hasPaging")) {
      Object paging = Reflect.make(spring("data.web.PageableHandlerMethodArgumentResolver"));
      call(builder, "setCustomArgumentResolvers", Reflect.array(spring("web.method.support.HandlerMethodArgumentResolver"), paging));
    }
    mvc = call(builder, "build");
  }

  private Class<?> spring(String name) throws ClassNotFoundException {
    return manifest.type("org.springframework." + name).raw;
  }

  /** Unconfigured, Logback formats several lines for each request. */
  private void silenceLog() {
    try {
      Object root = call(manifest.type("org.slf4j.LoggerFactory").raw, "getLogger", "ROOT");
      call(root, "setLevel", manifest.type("ch.qos.logback.classic.Level").raw.getField("OFF").get(null));
    } catch (ReflectiveOperationException otherLogger) {
      return;
    }
  }

  /** A record of the response. `fresh` is the controller as a test would find it. */
  Json perform(Json route, Json request, Object fresh) throws ReflectiveOperationException {
    become(fresh);
    Object built;
    try {
      built = requestOf(route, fieldsOf(request));
    } catch (InvocationTargetException malformed) {
      throw new Callback.Unusable();
    }
    Object result;
    try {
      result = call(call(mvc, "perform", built), "andReturn");
    } catch (InvocationTargetException thrown) {
      Throwable cause = thrown.getCause().getCause();
      if (cause == null || !thrown.getCause().getClass().getName().endsWith("ServletException")) throw new Callback.Unusable();
      throw new InvocationTargetException(cause);
    }
    Object handler = call(result, "getHandler");
    boolean isMeant = handler != null && ((java.lang.reflect.Method) call(handler, "getMethod")).getName().equals(route.text("handler"));
    if (!isMeant) throw new Callback.Unusable();
    Object resolved = call(result, "getResolvedException");
    wasRefused = resolved != null && resolved.getClass().getSimpleName().matches("MethodArgumentNotValidException|BindException");
    // An exception handler may turn a stub's missing answer into a response.
    if (resolved instanceof NullPointerException) throw new InvocationTargetException((Throwable) resolved);
    return responseOf(result);
  }

  /** Setting MockMvc up costs as much as a hundred requests, so it keeps one controller, whose fields are renewed. */
  private void become(Object fresh) throws IllegalAccessException {
    if (fresh.getClass().getSuperclass().getName().equals("java.lang.Record")) return;
    for (Class<?> at = fresh.getClass(); !Sight.isJdk(at); at = at.getSuperclass()) {
      for (Field field : at.getDeclaredFields()) {
        if (!Sight.isStatic(field) && field.trySetAccessible()) field.set(controller, field.get(fresh));
      }
    }
  }

  private Object requestOf(Json route, Map<String, Json> parts) throws ReflectiveOperationException {
    List<Object> variables = new ArrayList<>();
    for (Json variable : fieldsOf(parts.get("path")).values()) variables.add(textOf(variable));
    Object request = call(spring("test.web.servlet.request.MockMvcRequestBuilders"), route.text("method"), route.text("path"), variables.toArray());
    for (Map.Entry<String, Json> param : fieldsOf(parts.get("params")).entrySet()) {
      call(request, "param", param.getKey(), new String[] {textOf(param.getValue())});
    }
    for (Map.Entry<String, Json> header : fieldsOf(parts.get("headers")).entrySet()) {
      call(request, "header", header.getKey(), new Object[] {textOf(header.getValue())});
    }
    Json body = parts.get("body");
    if (body == null) return request;
    call(request, "contentType", "application/json");
    return call(request, "content", body.text("t").equals("str") ? body.text("v") : Json.print(plain(body)));
  }

  private static Map<String, Json> fieldsOf(Json record) {
    Map<String, Json> fields = new java.util.LinkedHashMap<>();
    if (record == null) return fields;
    for (List<Object> field : record.<List<Object>>list("fields")) fields.put((String) field.get(0), (Json) field.get(1));
    return fields;
  }

  private static String textOf(Json value) {
    return String.valueOf(value.get("v"));
  }

  private static Object plain(Json value) {
    String kind = value.text("t");
    if (kind.equals("int") || kind.equals("float")) return new java.math.BigDecimal(value.text("v"));
    if (kind.equals("list")) return value.<Json>list("items").stream().map(Web::plain).collect(java.util.stream.Collectors.toList());
    if (!kind.equals("record")) return value.get("v");
    Json object = new Json();
    fieldsOf(value).forEach((name, field) -> object.put(name, plain(field)));
    return object;
  }

  private Json responseOf(Object result) throws ReflectiveOperationException {
    Object response = call(result, "getResponse");
    if ((Boolean) call(call(result, "getRequest"), "isAsyncStarted")) {
      Run.obstruct("setup", "it answers asynchronously, which needs an asyncDispatch");
    }
    Json seen = Json.of("status", Literals.scalar(call(response, "getStatus")));
    Object location = call(response, "getRedirectedUrl");
    Object page = call(result, "getModelAndView");
    if (location != null) seen.with("redirect", Literals.scalar(location));
    else if (page != null) addPage(page, seen);
    Map<?, ?> flash = (Map<?, ?>) call(result, "getFlashMap");
    if (flash != null) new TreeMap<>(flash).forEach((name, value) -> seen.with("flash " + name, Literals.scalar(value)));
    boolean isJson = String.valueOf(call(response, "getContentType")).contains("json");
    String body = isJson ? new String((byte[]) call(response, "getContentAsByteArray"), StandardCharsets.UTF_8)
        : (String) call(response, "getContentAsString");
    if (!body.isEmpty()) seen.with(isJson && "{[".indexOf(body.charAt(0)) >= 0 ? "json" : "body", Literals.text(body));
    List<Object> fields = new ArrayList<>();
    seen.forEach((name, value) -> fields.add(List.of(name, value)));
    return Json.of("t", "record", "fields", fields);
  }

  /** Why the code itself rejected a field. An annotation's code is its name, and several come in no fixed order. */
  private static void addCode(Object result, String form, String field, Json seen) throws ReflectiveOperationException {
    List<?> errors = (List<?>) call(result, "getFieldErrors", field);
    String code = errors.size() == 1 ? (String) call(errors.get(0), "getCode") : null;
    if (code != null && code.matches("\\p{Ll}.*")) seen.with("code " + form + " " + field, Literals.text(code));
  }

  private void addPage(Object page, Json seen) throws ReflectiveOperationException {
    Object view = call(page, "getViewName");
    if (view != null) seen.with("view", Literals.scalar(view));
    for (Map.Entry<?, ?> entry : ((Map<?, ?>) call(page, "getModel")).entrySet()) {
      String name = (String) entry.getKey();
      if (name.startsWith(ERRORS)) {
        TreeSet<Object> wrong = new TreeSet<>();
        for (Object error : (List<?>) call(entry.getValue(), "getFieldErrors")) wrong.add(call(error, "getField"));
        if (!wrong.isEmpty()) seen.with("errors " + name.substring(ERRORS.length()), manifest.literals.of(new ArrayList<>(wrong)));
        for (Object field : wrong) addCode(entry.getValue(), name.substring(ERRORS.length()), (String) field, seen);
      } else if (entry.getValue() != null) {
        Json scalar = Literals.scalar(entry.getValue());
        seen.with("model " + name, scalar == null ? Json.of("t", "opaque", "type", "") : scalar);
      }
    }
  }
}
