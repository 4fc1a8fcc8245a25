package dev.penstock.internal.mapping.reflect;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.type.Range;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import jdk.incubator.sql2.SqlStruct;
import org.jspecify.annotations.Nullable;

/**
 * A class whose members go by name with a row's columns or a composite's attributes: a record, a
 * class with {@link SqlStruct}, or a {@link PlainClass}.
 */
public final class MappedClass {
  private static final ClassValue<MappedClass> ALL =
      new ClassValue<>() {
        @Override
        protected MappedClass computeValue(Class<?> type) {
          return new MappedClass(type);
        }
      };

  /** Their subclasses are values or containers, whatever fields they have. */
  private static final List<Class<?>> VALUES =
      List.of(Enum.class, Number.class, CharSequence.class, Collection.class, Map.class);

  private static final Pattern WORD_START =
      Pattern.compile("(?<=[\\p{Ll}\\d])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})");
  private static final Pattern UNDERSCORE = Pattern.compile("_(\\p{Alnum})");

  /** The getter is for {@link Handles#call}. A plain class is only filled, so it has none. */
  public record Member(String name, String sqlName, Type type, @Nullable MethodHandle getter) {}

  public final Class<?> type;
  public final List<Member> members;

  private final @Nullable PlainClass plain;

  private MappedClass(Class<?> type) {
    this.type = type;
    plain = isSendable(type) ? null : PlainClass.of(type);
    members =
        plain == null
            ? declaredMembers(type)
            : plain.members().entrySet().stream()
                .map(
                    each ->
                        new Member(each.getKey(), snakeCase(each.getKey()), each.getValue(), null))
                .toList();
  }

  private static List<Member> declaredMembers(Class<?> type) {
    SqlStruct annotation = type.getAnnotation(SqlStruct.class);
    Map<String, String> declared = new LinkedHashMap<>();
    if (annotation != null) {
      for (SqlStruct.Field field : annotation.fields()) {
        declared.put(field.javaFieldName(), field.sqlFieldName());
      }
    }
    List<Member> found = new ArrayList<>();
    for (RecordComponent each :
        type.isRecord() ? type.getRecordComponents() : new RecordComponent[0]) {
      String sqlName =
          Objects.requireNonNullElse(declared.remove(each.getName()), snakeCase(each.getName()));
      MethodHandle getter = Handles.unary(Handles.of(each.getAccessor()));
      found.add(new Member(each.getName(), sqlName, each.getGenericType(), getter));
    }
    if (type.isRecord() && !declared.isEmpty()) {
      throw new ConversionException(
          "the @SqlStruct of "
              + type.getSimpleName()
              + " names the components "
              + declared.keySet()
              + ", which it lacks");
    }
    declared.forEach((name, sqlName) -> found.add(SqlStructClass.member(type, name, sqlName)));
    return List.copyOf(found);
  }

  /** Whether an object of the class can be sent as a composite. */
  public static boolean isSendable(Class<?> type) {
    return type.isRecord() || type.isAnnotationPresent(SqlStruct.class);
  }

  /** Whether the class is the application's own, so that a row or a composite may be read as it. */
  public static boolean isReadable(Class<?> type) {
    if (isDriverType(type)) {
      return false;
    }
    return isSendable(type)
        || !(JavaTypes.isFromJdk(type)
            || Modifier.isAbstract(type.getModifiers())
            || VALUES.stream().anyMatch(value -> value.isAssignableFrom(type)));
  }

  /** Many of the driver's own value types are records too, but each is one value. */
  public static boolean isDriverType(Class<?> type) {
    return type.getPackage() == Range.class.getPackage();
  }

  public static MappedClass of(Class<?> type) {
    return ALL.get(type);
  }

  public static String snakeCase(String name) {
    return WORD_START.matcher(name).replaceAll("_").toLowerCase(Locale.ROOT);
  }

  private static String camelCase(String name) {
    return UNDERSCORE.matcher(name).replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
  }

  /** A member as errors name it. */
  public String describe(int index) {
    return type.getSimpleName() + "." + members.get(index).name();
  }

  /** A member's value in an object of the class. */
  public @Nullable Object get(Object owner, int index) {
    return Handles.call(Objects.requireNonNull(members.get(index).getter()), owner);
  }

  /** The indexes of the names that match a member best: just one, if all is well. */
  public int[] matches(int index, List<String> names) {
    Member member = members.get(index);
    int[] exact = where(names, member.sqlName()::equals);
    if (exact.length == 0) {
      exact = where(names, member.name()::equals);
    }
    return exact.length > 0
        ? exact
        : where(
            names,
            name ->
                name.equalsIgnoreCase(member.sqlName())
                    || name.equalsIgnoreCase(member.name())
                    || camelCase(name).equals(member.name()));
  }

  private static int[] where(List<String> names, Predicate<String> test) {
    int[] found = new int[names.size()];
    int count = 0;
    for (int i = 0; i < found.length; i++) {
      if (test.test(names.get(i))) {
        found[count++] = i;
      }
    }
    return Arrays.copyOf(found, count);
  }

  /** For each member, the index of its name. The last two arguments word the error. */
  public int[] indexesIn(List<String> names, String noun, String source) {
    int[] indexes = new int[members.size()];
    for (int i = 0; i < indexes.length; i++) {
      int[] found = matches(i, names);
      if (found.length != 1) {
        throw noSingleMatch(i, found.length, noun + " " + members.get(i).sqlName(), source, names);
      }
      indexes[i] = found[0];
    }
    return indexes;
  }

  /** The failure for a member that no name matches, or several do. */
  public ConversionException noSingleMatch(
      int index, int matches, String wanted, String source, List<String> names) {
    String article = matches > 1 ? "just one" : wanted.startsWith("a") ? "an" : "a";
    String problem =
        "%s needs %s %s; %s %s"
            .formatted(
                describe(index),
                article,
                wanted,
                source,
                names.isEmpty() ? "none" : String.join(", ", names));
    boolean isOptional = plain != null && index >= plain.parameterNames().size();
    return new ConversionException(
        problem,
        matches == 0 && isOptional
            ? "Add it, or make the field transient to leave it unset"
            : null);
  }

  private MethodHandle constructorOfAllMembers() {
    Class<?>[] types =
        members.stream().map(member -> JavaTypes.raw(member.type())).toArray(Class<?>[]::new);
    try {
      return Handles.of(type.getDeclaredConstructor(types));
    } catch (NoSuchMethodException e) {
      throw new ConversionException(
          "the driver finds no way to make " + type.getSimpleName(),
          "Give it a constructor that takes nothing, or one that takes its fields in order");
    }
  }

  public ObjectFactory factory() {
    if (plain != null) {
      return plain.factory();
    }
    ObjectFactory bySetters = type.isRecord() ? null : SqlStructClass.bySetters(type, members);
    return bySetters != null ? bySetters : new ObjectFactory(constructorOfAllMembers(), List.of());
  }
}
