package dev.penstock.internal.mapping.reflect;

import dev.penstock.internal.codec.base.ConversionException;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reaches the members of a class with {@code SqlStruct} that is not a record. */
final class SqlStructClass {
  private SqlStructClass() {}

  static MappedClass.Member member(Class<?> owner, String name, String sqlName) {
    AccessibleObject getter =
        find(owner, name, List.of(name, prefixed("get", name), prefixed("is", name)));
    Type type =
        getter instanceof Method method
            ? method.getGenericReturnType()
            : ((Field) getter).getGenericType();
    return new MappedClass.Member(name, sqlName, type, Handles.unary(Handles.of(getter)));
  }

  /** Makes objects by setting each member. Null if every constructor takes something. */
  static @Nullable ObjectFactory bySetters(Class<?> owner, List<MappedClass.Member> members) {
    MethodHandle constructor;
    try {
      constructor = Handles.of(owner.getDeclaredConstructor());
    } catch (NoSuchMethodException e) {
      return null;
    }
    List<MethodHandle> setters = new ArrayList<>();
    for (MappedClass.Member member : members) {
      String name = member.name();
      List<String> methods =
          List.of(prefixed("set", name.replaceFirst("^(get|is)(?=\\p{Lu})", "")), name);
      setters.add(Handles.setter(find(owner, name, methods, JavaTypes.raw(member.type()))));
    }
    return new ObjectFactory(constructor, setters);
  }

  private static String prefixed(String prefix, String name) {
    return prefix + Character.toUpperCase(name.charAt(0)) + name.substring(1);
  }

  /** One of the methods that takes these parameters, or else the field. */
  private static AccessibleObject find(
      Class<?> owner, String field, List<String> methods, Class<?>... parameters) {
    for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (methods.contains(method.getName())
            && Arrays.equals(method.getParameterTypes(), parameters)
            && !method.isBridge()
            && !Modifier.isStatic(method.getModifiers())) {
          return method;
        }
      }
      for (Field each : type.getDeclaredFields()) {
        if (each.getName().equals(field) && !Modifier.isStatic(each.getModifiers())) {
          return each;
        }
      }
    }
    throw new ConversionException(
        owner.getSimpleName() + " has no accessor or field " + field,
        "Add one, or correct its @SqlStruct");
  }
}
