package dev.penstock.internal.codec.other;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.StringCodec;
import dev.penstock.internal.wire.WireBuffer;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** macaddr and macaddr8, as a String such as {@code 08:00:2b:01:02:03}. */
public final class MacAddressCodec implements StringCodec {
  private static final HexFormat HEX = HexFormat.ofDelimiter(":");
  private static final Pattern SEPARATOR = Pattern.compile("[:.-]");

  private final int width;
  private final Pattern spelling;

  /** The width is in bytes: 6 or 8. */
  public MacAddressCodec(int width) {
    this.width = width;
    this.spelling = Pattern.compile("\\p{XDigit}{2}([:.-]?\\p{XDigit}{2}){" + (width - 1) + "}");
  }

  @Override
  public String decodeBinary(byte[] data, int at, int length) {
    ConversionException.requireLength(length, width);
    return HEX.formatHex(data, at, at + length);
  }

  @Override
  public String accept(Object argument) {
    if (argument instanceof byte[] bytes && bytes.length == width) {
      return HEX.formatHex(bytes);
    } else if (argument instanceof String text && spelling.matcher(text).matches()) {
      return HEX.formatHex(HexFormat.of().parseHex(SEPARATOR.matcher(text).replaceAll("")));
    }
    throw new ConversionException(
        "the SQL expects a MAC address of " + width + " bytes",
        "Pass a byte[] of that length, or a String such as 08:00:2b:01:02:03");
  }

  @Override
  public void encode(String value, WireBuffer out) {
    out.bytes(HEX.parseHex(value));
  }
}
