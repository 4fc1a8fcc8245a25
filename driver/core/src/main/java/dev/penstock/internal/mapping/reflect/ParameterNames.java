package dev.penstock.internal.mapping.reflect;

import dev.penstock.internal.codec.base.ConversionException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Finds the names of a constructor's parameters. Reflection has them only after {@code
 * -parameters}. Kotlin, Maven and Gradle leave that off by default but write debug information, so
 * the names are otherwise read from the class file's LocalVariableTable (JVM specification,
 * 4.7.13).
 */
final class ParameterNames {
  private final DataInputStream in;

  /** The constant pool's strings, by index. */
  private final Map<Integer, String> strings = new HashMap<>();

  private ParameterNames(InputStream classFile) {
    in = new DataInputStream(new BufferedInputStream(classFile));
  }

  static List<String> of(Constructor<?> constructor) {
    Parameter[] parameters = constructor.getParameters();
    if (parameters.length == 0 || parameters[0].isNamePresent()) {
      return Stream.of(parameters).map(Parameter::getName).toList();
    }
    Map<Integer, String> bySlot = localVariables(constructor);
    List<String> names = new ArrayList<>();
    int slot = 1; // slot 0 holds "this"
    for (Class<?> type : constructor.getParameterTypes()) {
      String name = bySlot.get(slot);
      if (name == null) {
        throw new ConversionException(
            constructor.getDeclaringClass().getSimpleName()
                + " was compiled without the names of its constructor's parameters",
            "Compile it with -parameters or -g, or make it a record");
      }
      names.add(name);
      slot += type == long.class || type == double.class ? 2 : 1;
    }
    return names;
  }

  /** Empty if the class file cannot be had or read. */
  private static Map<Integer, String> localVariables(Constructor<?> constructor) {
    Class<?> owner = constructor.getDeclaringClass();
    String descriptor =
        MethodType.methodType(void.class, constructor.getParameterTypes())
            .toMethodDescriptorString();
    try (InputStream file =
        owner.getResourceAsStream("/" + owner.getName().replace('.', '/') + ".class")) {
      return file == null ? Map.of() : new ParameterNames(file).readClass(descriptor);
    } catch (IOException e) {
      return Map.of();
    }
  }

  private Map<Integer, String> readClass(String descriptor) throws IOException {
    in.skipNBytes(8); // magic and version
    readConstantPool();
    in.skipNBytes(6); // flags, class and superclass
    in.skipNBytes(2L * in.readUnsignedShort()); // interfaces
    Map<Integer, String> bySlot = new HashMap<>();
    for (int table = 0; table < 2; table++) { // the fields, then the methods
      for (int left = in.readUnsignedShort(); left > 0; left--) {
        in.skipNBytes(2); // flags
        boolean isConstructor = string().equals("<init>");
        readAttributes(string().equals(descriptor) && isConstructor, bySlot);
      }
    }
    return bySlot;
  }

  private void readConstantPool() throws IOException {
    for (int index = 1, count = in.readUnsignedShort(); index < count; index++) {
      switch (in.readUnsignedByte()) {
        case 1 -> strings.put(index, in.readUTF());
        case 7, 8, 16, 19, 20 -> in.skipNBytes(2);
        case 15 -> in.skipNBytes(3);
        case 3, 4, 9, 10, 11, 12, 17, 18 -> in.skipNBytes(4);
        case 5, 6 -> {
          in.skipNBytes(8);
          index++; // a long or a double takes two entries
        }
        default -> throw new IOException("The constant pool has an unknown kind of entry.");
      }
    }
  }

  private void readAttributes(boolean wanted, Map<Integer, String> bySlot) throws IOException {
    for (int left = in.readUnsignedShort(); left > 0; left--) {
      String name = string();
      int length = in.readInt();
      if (wanted && name.equals("Code")) {
        in.skipNBytes(4); // stack and frame sizes
        in.skipNBytes(in.readInt()); // instructions
        in.skipNBytes(8L * in.readUnsignedShort()); // exception handlers
        readAttributes(true, bySlot);
      } else if (wanted && name.equals("LocalVariableTable")) {
        readVariables(bySlot);
      } else {
        in.skipNBytes(length);
      }
    }
  }

  private void readVariables(Map<Integer, String> bySlot) throws IOException {
    for (int left = in.readUnsignedShort(); left > 0; left--) {
      int firstInstruction = in.readUnsignedShort();
      in.skipNBytes(2); // the length of its scope
      String name = string();
      in.skipNBytes(2); // its type
      int slot = in.readUnsignedShort();
      if (firstInstruction == 0) {
        bySlot.put(slot, name);
      }
    }
  }

  private String string() throws IOException {
    return strings.getOrDefault(in.readUnsignedShort(), "");
  }
}
