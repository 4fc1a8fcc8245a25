package jdk.incubator.sql2;

/** The type of a parameter or column: an {@link AdbaType}, or one of a driver's own. */
public interface SqlType {
  /** Returns the type's name. */
  String getName();

  /** Returns who defines the type, as a package name. */
  String getVendor();

  /** Returns the class that is paired with the type. */
  Class<?> getJavaType();
}
